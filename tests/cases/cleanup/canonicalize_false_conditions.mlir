// RUN: --canonicalize
// A directive that never acts goes together with its clauses: nothing may be copied for it.
func.func private @use(memref<i32>)
func.func @directives(%x: memref<i32>) {
  %never = arith.constant false
  %in = acc.copyin varPtr(%x : memref<i32>) -> memref<i32> {structured = false}
  acc.enter_data if(%never) dataOperands(%in : memref<i32>)
  %address = acc.use_device varPtr(%x : memref<i32>) -> memref<i32>
  acc.host_data if(%never) dataOperands(%address : memref<i32>) {
    func.call @use(%address) : (memref<i32>) -> ()
    acc.terminator
  }
  %out = acc.getdeviceptr varPtr(%x : memref<i32>) -> memref<i32> {dataClause = #acc<data_clause acc_copyout>, structured = false}
  acc.exit_data if(%never) dataOperands(%out : memref<i32>)
  acc.copyout accPtr(%out : memref<i32>) to varPtr(%x : memref<i32>) {structured = false}
  return
}

// Numbers wrap to their width, and a division by zero is left for run time.
func.func @arithmetic() -> (i8, i1, i8) {
  %zero = arith.constant 0 : i8
  %hundred = arith.constant 100 : i8
  %wrapped = arith.addi %hundred, %hundred : i8
  %is_larger = arith.cmpi ugt, %wrapped, %hundred : i8
  %undefined = arith.divsi %hundred, %zero : i8
  cf.cond_br %is_larger, ^taken(%wrapped : i8), ^not_taken
^taken(%value: i8):
  return %value, %is_larger, %undefined : i8, i1, i8
^not_taken:
  return %zero, %is_larger, %zero : i8, i1, i8
}
