// RUN: --acc-specialize-for-device
// REFERENCE: mlir-opt-22
func.func @inside_a_construct(%x: memref<i32>, %value: i32) {
  %outer = acc.present varPtr(%x : memref<i32>) -> memref<i32>
  acc.parallel dataOperands(%outer : memref<i32>) {
    %inner = acc.create varPtr(%outer : memref<i32>) -> memref<i32>
    acc.data dataOperands(%inner : memref<i32>) {
      acc.atomic.write %inner = %value : memref<i32>, i32
      acc.terminator
    }
    acc.delete accPtr(%inner : memref<i32>) {dataClause = #acc<data_clause acc_create>}
    acc.yield
  }
  acc.wait
  return
}

acc.routine @routine func(@specialized) seq
func.func @specialized(%x: memref<i32>, %value: i32) attributes {acc.specialized_routine = #acc.specialized_routine<@routine, <seq>, "specialized">} {
  %device = acc.copyin varPtr(%x : memref<i32>) -> memref<i32>
  %token = acc.declare_enter dataOperands(%device : memref<i32>)
  acc.serial {
    memref.store %value, %device[] : memref<i32>
    acc.yield
  }
  acc.wait
  acc.declare_exit token(%token)
  return
}
