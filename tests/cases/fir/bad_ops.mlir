// RUN: --split-input-file
func.func @f(%p: !fir.ref<i32>, %x: f32) {
  fir.store %x to %p : !fir.ref<i32>
  return
}
// -----
func.func @f(%x: f32) {
  %0 = fir.load %x : f32
  return
}
// -----
func.func @f() {
  %0 = fir.alloca !fir.array<?xi32>
  return
}
// -----
func.func @f(%x: f32) {
  %0 = fir.convert %x : (f32) -> !fir.ref<i8>
  return
}
// -----
func.func @f(%n: index) {
  %0 = fir.shape %n : (index) -> !fir.shape<2>
  return
}
// -----
func.func @f(%n: index) {
  %0 = fir.shape_shift %n : (index) -> !fir.shapeshift<1>
  return
}
// -----
func.func @f(%p: !fir.ref<i32>, %s: !fir.shape<1>) {
  %0 = fir.embox %p(%s) : (!fir.ref<i32>, !fir.shape<1>) -> !fir.box<i32>
  return
}
// -----
func.func @f(%p: !fir.ref<!fir.type<t{a : i32}>>) {
  %0 = fir.coordinate_of %p, b : (!fir.ref<!fir.type<t{a : i32}>>) -> !fir.ref<i32>
  return
}
// -----
func.func @f(%p: !fir.ref<!fir.type<t{a : i32}>>) {
  %0 = "fir.coordinate_of"(%p) <{baseType = !fir.ref<!fir.type<t{a : i32}>>, field_indices = array<i32: 1>}> : (!fir.ref<!fir.type<t{a : i32}>>) -> !fir.ref<i32>
  return
}
// -----
func.func @f(%c: i1) {
  %0 = fir.if %c -> i1 {
    fir.result %c : i1
  }
  return
}
// -----
func.func @f(%n: index) {
  %0 = fir.do_loop %i = %n to %n step %n -> index {
  }
  return
}
// -----
func.func @f(%n: index) {
  %0 = fir.do_loop %i = %n to %n step %n iter_args(%a = %n) {
  }
  return
}
// -----
func.func @f(%n: index) {
  "fir.do_loop"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}> ({
    fir.result
  }) : (index, index, index) -> ()
  return
}
// -----
func.func @f(%i: i32) {
  "fir.select_case"(%i)[^bb1] <{operandSegmentSizes = array<i32: 1, 0, 0>}> {case_tags = [#fir.point], target_operand_offsets = array<i32: 0>} : (i32) -> ()
  ^bb1:
  return
}
// -----
func.func @f(%i: i32) {
  fir.select %i : i32 [unit, ^bb1]
  ^bb1(%a: i32):
  return
}
// -----
func.func @f() {
  "fir.call"() : () -> ()
  return
}
// -----
func.func @f(%i: i32) {
  fir.call @g(%i) : () -> ()
  return
}
// -----
func.func @f() {
  %0 = "fir.string_lit"() : () -> !fir.char<1>
  return
}
// -----
func.func @f(%a: !fir.array<4xi32>, %i: i32) {
  %0 = fir.insert_on_range %a, %i from (0, 0) to (1, 1) : (!fir.array<4xi32>, i32) -> !fir.array<4xi32>
  return
}
// -----
func.func @f(%n: index) {
  fir.do_concurrent {
    fir.do_concurrent.loop (%i, %j) = (%n) to (%n) step (%n) {
    }
  }
  return
}
// -----
fir.type_info @t : i32
// -----
func.func @f(%p: !fir.ref<!fir.array<?x?xf32>>, %s: !fir.shape<1>) {
  %0 = fir.declare %p(%s) {uniq_name = "x"} : (!fir.ref<!fir.array<?x?xf32>>, !fir.shape<1>) -> !fir.ref<!fir.array<?x?xf32>>
  return
}
// -----
func.func @f() {
  %0 = fir.alloca !fir.ref<i32>
  return
}
// -----
// The custom forms of the next ops leave a type out, so they would be written as other ops.
func.func @f(%p: !fir.ref<i32>) {
  %0 = "fir.load"(%p) : (!fir.ref<i32>) -> f32
  return
}
// -----
func.func @f() {
  %0 = "fir.alloca"() <{in_type = i32, operandSegmentSizes = array<i32: 0, 0>}> : () -> !fir.ref<f32>
  return
}
// -----
func.func @f(%g: () -> i32) {
  "fir.call"(%g) : (() -> i32) -> ()
  return
}
// -----
func.func @f(%n: i32) {
  "fir.call"(%n) : (i32) -> ()
  return
}
// -----
func.func @f(%z: complex<f32>) {
  %0 = "fir.cmpc"(%z, %z) {predicate = 1} : (complex<f32>, complex<f32>) -> !fir.logical<4>
  return
}
