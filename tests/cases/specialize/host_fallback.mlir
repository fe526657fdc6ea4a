// RUN: --acc-specialize-for-host=enable-host-fallback=true
func.func @everything(%x: memref<8xi32>, %n: index, %step: index, %value: i32) {
  %zero = arith.constant 0 : index
  acc.init
  %declared = acc.create varPtr(%x : memref<8xi32>) -> memref<8xi32>
  %token = acc.declare_enter dataOperands(%declared : memref<8xi32>)
  %bounds = acc.bounds lowerbound(%zero : index) upperbound(%n : index)
  %device = acc.present varPtr(%x : memref<8xi32>) bounds(%bounds) -> memref<8xi32>
  acc.parallel dataOperands(%device : memref<8xi32>) {
    acc.loop control(%i : index) = (%n : index) to (%zero : index) step (%step : index) {
      memref.store %value, %device[%i] : memref<8xi32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.delete accPtr(%device : memref<8xi32>) bounds(%bounds) {dataClause = #acc<data_clause acc_present>}
  acc.wait
  acc.declare_exit token(%token) dataOperands(%declared : memref<8xi32>)
  acc.delete accPtr(%declared : memref<8xi32>) {dataClause = #acc<data_clause acc_create>}
  return
}
