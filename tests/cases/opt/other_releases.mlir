// RUN: --split-input-file
func.func @clause_in_the_syntax(%a: memref<f32>) {
  %0 = acc.create varPtr(%a : memref<f32>) structured(false) -> memref<f32>
  return
}
// -----
func.func @keyword_after_a_region(%n: index) {
  acc.loop control(%i : index) = (%n : index) to (%n : index) step (%n : index) {
    acc.yield
  } seq
  return
}
// -----
func.func @new_op() {
  acc.newer_op
  return
}
// -----
cir.func @new_spelling(%a: !cir.int<s, 32>) {
  %0 = cir.cmp lt %a, %a : !cir.int<s, 32>
  cir.return
}
// -----
module attributes {llvm.ident = "flang version 24.0.0git"} {
  fir.global @g align(8) : i32
}
// -----
// In generic form a new op passes through.
func.func @generic(%a: !fir.ref<i32>) {
  "acc.newer_op"(%a) ({
    "fir.newer_op"() : () -> ()
  }) : (!fir.ref<i32>) -> ()
  return
}
