// RUN:
// REFERENCE: fir-opt-22
!array = !fir.array<?xf32>
func.func @make(%a: !fir.ref<!array>, %n: index, %c: !fir.ref<!fir.char<1,?>>, %f: () -> (), %h: !fir.ref<tuple<i32>>, %o: !fir.class<none>, %t: !fir.ref<!fir.type<t{a : i32}>>) {
  %0 = fir.shape_shift %n, %n : (index, index) -> !fir.shapeshift<1>
  %1 = fir.slice %n, %n, %n : (index, index, index) -> !fir.slice<1>
  %2 = fir.embox %a(%0) [%1] {allocator_idx = 2 : i32} : (!fir.ref<!array>, !fir.shapeshift<1>, !fir.slice<1>) -> !fir.box<!array>
  %3 = fir.embox %c typeparams %n : (!fir.ref<!fir.char<1,?>>, index) -> !fir.box<!fir.char<1,?>>
  %4 = fir.embox %t source_box %o : (!fir.ref<!fir.type<t>>, !fir.class<none>) -> !fir.class<!fir.type<t>>
  %5 = fir.shift %n : (index) -> !fir.shift<1>
  %6 = fir.rebox %2(%5) [%1] : (!fir.box<!array>, !fir.shift<1>, !fir.slice<1>) -> !fir.box<!array>
  %7 = fir.emboxchar %c, %n : (!fir.ref<!fir.char<1,?>>, index) -> !fir.boxchar<1>
  %8:2 = fir.unboxchar %7 : (!fir.boxchar<1>) -> (!fir.ref<!fir.char<1,?>>, index)
  %9 = fir.boxchar_len %7 : (!fir.boxchar<1>) -> i64
  %10 = fir.emboxproc %f, %h : (() -> (), !fir.ref<tuple<i32>>) -> !fir.boxproc<() -> ()>
  %11 = fir.boxproc_host %10 : (!fir.boxproc<() -> ()>) -> !fir.ref<tuple<i32>>
  %12 = fir.box_addr %10 : (!fir.boxproc<() -> ()>) -> (() -> ())
  %13 = fir.field_index a, !fir.type<t>
  %14 = fir.slice %n, %n, %n path %13 substr %n, %n : (index, index, index, !fir.field, index, index) -> !fir.slice<1>
  return
}
func.func @ask(%b: !fir.box<!array>, %r: !fir.ref<!fir.box<!fir.array<*:f32>>>, %n: index) {
  %0:3 = fir.box_dims %b, %n : (!fir.box<!array>, index) -> (index, index, index)
  %1 = fir.box_elesize %b : (!fir.box<!array>) -> i32
  %2 = fir.box_typecode %b : (!fir.box<!array>) -> i32
  %3 = fir.box_isalloc %b : (!fir.box<!array>) -> i1
  %4 = fir.box_isarray %b : (!fir.box<!array>) -> i1
  %5 = fir.box_isptr %b : (!fir.box<!array>) -> i1
  %6 = fir.is_assumed_size %b : (!fir.box<!array>) -> i1
  %7 = fir.assumed_size_extent : index
  %8 = fir.is_assumed_size_extent %7 : (index) -> i1
  %9 = fir.box_rank %r : (!fir.ref<!fir.box<!fir.array<*:f32>>>) -> i8
  %10 = fir.box_tdesc %b : (!fir.box<!array>) -> !fir.tdesc<none>
  %11 = fir.rebox_assumed_rank %r lbs zeroes : (!fir.ref<!fir.box<!fir.array<*:f32>>>) -> !fir.box<!fir.array<*:f32>>
  %12 = fir.box_offset %r base_addr : (!fir.ref<!fir.box<!fir.array<*:f32>>>) -> !fir.llvm_ptr<!fir.ref<!fir.array<*:f32>>>
  %13 = fir.is_contiguous_box %b innermost : (!fir.box<!array>) -> i1
  %14 = fir.is_contiguous_box %b whole : (!fir.box<!array>) -> i1
  %15 = fir.box_total_elements %b : (!fir.box<!array>) -> index
  %16 = fir.absent !fir.box<!array>
  %17 = fir.is_present %16 : (!fir.box<!array>) -> i1
  return
}
func.func @repack(%b: !fir.box<!array>, %c: !fir.box<!fir.array<?x!fir.char<1,?>>>, %n: i32) {
  %0 = fir.pack_array %b heap whole : (!fir.box<!array>) -> !fir.box<!array>
  %1 = fir.pack_array %b stack whole no_copy constraints {max_size = 100 : ui64, max_element_size = 8 : ui64, min_stride = 2 : ui64} heuristics <loop_only> is_safe [#fir.acc_safe_temp_array_copy] : (!fir.box<!array>) -> !fir.box<!array>
  %2 = fir.pack_array %c heap whole constraints {min_stride = 2 : ui64} typeparams %n : (!fir.box<!fir.array<?x!fir.char<1,?>>>, i32) -> !fir.box<!fir.array<?x!fir.char<1,?>>>
  fir.unpack_array %0 to %b heap : !fir.box<!array>
  fir.unpack_array %1 to %b stack no_copy is_safe [#fir.omp_safe_temp_array_copy] : !fir.box<!array>
  return
}
func.func @array_values(%a: !fir.ref<!array>, %n: index, %x: f32) {
  %0 = fir.shape %n : (index) -> !fir.shape<1>
  %s = fir.slice %n, %n, %n : (index, index, index) -> !fir.slice<1>
  %1 = fir.array_load %a(%0) [%s] : (!fir.ref<!array>, !fir.shape<1>, !fir.slice<1>) -> !array
  %2 = fir.array_fetch %1, %n : (!array, index) -> f32
  %3 = fir.array_update %1, %x, %n : (!array, f32, index) -> !array
  %4:2 = fir.array_modify %3, %n : (!array, index) -> (!fir.ref<f32>, !array)
  %5 = fir.array_access %1, %n : (!array, index) -> !fir.ref<f32>
  %6 = fir.array_amend %1, %5 : (!array, !fir.ref<f32>) -> !array
  fir.array_merge_store %1, %6 to %a[%s] : !array, !array, !fir.ref<!array>, !fir.slice<1>
  %7 = fir.array_coor %a(%0) [%s] %n : (!fir.ref<!array>, !fir.shape<1>, !fir.slice<1>, index) -> !fir.ref<f32>
  %8 = fir.array_coor %a(%0) %n : (!fir.ref<!array>, !fir.shape<1>, index) -> !fir.ref<f32>
  return
}
