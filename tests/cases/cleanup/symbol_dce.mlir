// RUN: --symbol-dce
// REFERENCE: mlir-opt-22
func.func private @ping() {
  call @pong() : () -> ()
  return
}
func.func private @pong() {
  call @ping() : () -> ()
  return
}
func.func private @called() {
  call @called_in_turn() : () -> ()
  return
}
func.func private @called_in_turn()
func.func private @in_an_attribute()
func.func private @in_a_routine()
func.func nested @nested_and_unused()
acc.routine @routine func(@in_a_routine) seq
memref.global "private" @unused_table : memref<i32>
func.func @main() attributes {test.uses = [{deep = @in_an_attribute}]} {
  call @called() : () -> ()
  return
}
