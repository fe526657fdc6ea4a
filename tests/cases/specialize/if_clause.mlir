// RUN: --acc-if-clause-lowering
acc.firstprivate.recipe @on_the_heap : memref<i32> init {
^bb0(%original: memref<i32>):
  %copy = memref.alloc() : memref<i32>
  acc.yield %copy : memref<i32>
} copy {
^bb0(%original: memref<i32>, %copy: memref<i32>):
  memref.copy %original, %copy : memref<i32> to memref<i32>
  acc.terminator
} destroy {
^bb0(%original: memref<i32>, %copy: memref<i32>):
  memref.dealloc %copy : memref<i32>
  acc.terminator
}
func.func private @use(memref<i32>, memref<i32>, memref<i32>)

// The host branch has its own private copy, and names no device memory, not even the data region's.
func.func @own_copies(%own: memref<i32>, %outer: memref<i32>, %seed: memref<i32>, %on_device: i1) {
  %outer_device = acc.present varPtr(%outer : memref<i32>) -> memref<i32>
  acc.data dataOperands(%outer_device : memref<i32>) {
    %own_device = acc.create varPtr(%own : memref<i32>) -> memref<i32> {dataClause = #acc<data_clause acc_copyout>}
    %private = acc.firstprivate varPtr(%seed : memref<i32>) recipe(@on_the_heap) -> memref<i32>
    acc.parallel dataOperands(%own_device, %outer_device : memref<i32>, memref<i32>) firstprivate(%private : memref<i32>) if(%on_device) {
      cf.br ^second_block
    ^second_block:
      func.call @use(%own_device, %outer_device, %private) : (memref<i32>, memref<i32>, memref<i32>) -> ()
      acc.yield
    }
    acc.copyout accPtr(%own_device : memref<i32>) to varPtr(%own : memref<i32>)
    acc.terminator
  }
  acc.delete accPtr(%outer_device : memref<i32>) {dataClause = #acc<data_clause acc_present>}
  return
}

func.func @shared_clause(%x: memref<i32>, %on_device: i1) {
  %device = acc.copyin varPtr(%x : memref<i32>) -> memref<i32>
  acc.kernels dataOperands(%device : memref<i32>) if(%on_device) {
    acc.terminator
  }
  acc.kernels dataOperands(%device : memref<i32>) {
    acc.terminator
  }
  acc.delete accPtr(%device : memref<i32>) {dataClause = #acc<data_clause acc_copyin>}
  return
}
