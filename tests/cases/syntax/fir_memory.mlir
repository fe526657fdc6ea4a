// RUN:
// REFERENCE: fir-opt-22
func.func @allocation(%n: index, %len: i32) {
  %0 = fir.alloca i32
  %1 = fir.alloca !fir.array<?x?xf32>, %n, %n {uniq_name = "a", bindc_name = "b", pinned, extra = 1}
  %2 = fir.alloca !fir.char<1,?>(%len : i32)
  %3 = fir.alloca !fir.array<?x!fir.char<1,?>>(%len : i32), %n
  %4 = fir.allocmem !fir.array<?x!fir.char<1,?>>(%len : i32), %n {uniq_name = "c"}
  fir.freemem %4 : !fir.heap<!fir.array<?x!fir.char<1,?>>>
  return
}
func.func @access(%p: !fir.ref<i32>, %a: !fir.ref<!fir.array<4xi32>>, %b: !fir.heap<!fir.array<4xi32>>, %v: !fir.array<4xi32>, %n: index, %c: !fir.ref<!fir.char<1,?>>, %w: !fir.ref<!fir.char<4,?>>) {
  %0 = fir.load %p {nontemporal} : !fir.ref<i32>
  fir.store %0 to %p {nontemporal} : !fir.ref<i32>
  fir.prefetch %p {read, data, localityHint = 3 : i32} : !fir.ref<i32>
  fir.prefetch %p {write, instruction, localityHint = 0 : i32} : !fir.ref<i32>
  fir.copy %a to %b no_overlap : !fir.ref<!fir.array<4xi32>>, !fir.heap<!fir.array<4xi32>>
  fir.copy %b to %a : !fir.heap<!fir.array<4xi32>>, !fir.ref<!fir.array<4xi32>>
  %1 = fir.shape %n : (index) -> !fir.shape<1>
  fir.save_result %v to %a(%1) : !fir.array<4xi32>, !fir.ref<!fir.array<4xi32>>, !fir.shape<1>
  fir.char_convert %c for %n to %w : !fir.ref<!fir.char<1,?>>, index, !fir.ref<!fir.char<4,?>>
  %2 = fir.volatile_cast %p : (!fir.ref<i32>) -> !fir.ref<i32, volatile>
  %3 = fir.dummy_scope : !fir.dscope
  %4 = fir.declare %p dummy_scope %3 arg 1 {uniq_name = "p", fortran_attrs = #fir.var_attrs<intent_in>} : (!fir.ref<i32>, !fir.dscope) -> !fir.ref<i32>
  %5 = fir.alloca !fir.array<16xi8>
  %6 = fir.declare %a(%1) storage(%5[0]) {uniq_name = "a"} : (!fir.ref<!fir.array<4xi32>>, !fir.shape<1>, !fir.ref<!fir.array<16xi8>>) -> !fir.ref<!fir.array<4xi32>>
  %7 = fir.declare %c typeparams %n {uniq_name = "c", data_attr = #cuf.cuda<device>} : (!fir.ref<!fir.char<1,?>>, index) -> !fir.ref<!fir.char<1,?>>
  return
}
!point = !fir.type<point{x : f32, ys : !fir.array<3x2x!fir.type<inner{p : i8, q : i16}>>}>
func.func @coordinates(%p: !fir.ref<!point>, %b: !fir.box<!fir.array<?x!point>>, %i: index, %s: !fir.box<!fir.type<sized(n : i32){c : i8}>>, %n: i32) {
  %0 = fir.coordinate_of %p, x : (!fir.ref<!point>) -> !fir.ref<f32>
  %1 = fir.coordinate_of %p, ys, %i, %i, q : (!fir.ref<!point>, index, index) -> !fir.ref<i16>
  %2 = fir.coordinate_of %b, %i : (!fir.box<!fir.array<?x!point>>, index) -> !fir.ref<!point>
  %3 = fir.coordinate_of %b, %i, x {extra} : (!fir.box<!fir.array<?x!point>>, index) -> !fir.ref<f32>
  %4 = fir.field_index x, !point
  %5 = fir.coordinate_of %p, %4 : (!fir.ref<!point>, !fir.field) -> !fir.ref<f32>
  %6 = fir.len_param_index n, !fir.type<sized>
  %7 = fir.coordinate_of %s, %6 : (!fir.box<!fir.type<sized>>, !fir.len) -> !fir.ref<i32>
  %8 = fir.field_index c, !fir.type<sized>(%n : i32)
  return
}
