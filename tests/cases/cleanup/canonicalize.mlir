// RUN: --canonicalize
// REFERENCE: mlir-opt-22
func.func @true_conditions(%x: memref<i32>) {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %holds = arith.cmpi slt, %two, %three : i32
  %device = acc.create varPtr(%x : memref<i32>) -> memref<i32> {structured = false}
  acc.enter_data if(%holds) dataOperands(%device : memref<i32>)
  return
}

func.func @atomics(%x: memref<i32>, %value: i32) {
  %zero = arith.constant 0 : i32
  acc.atomic.update %x : memref<i32> {
  ^bb0(%old: i32):
    %new = arith.addi %zero, %old : i32
    acc.yield %new : i32
  }
  acc.atomic.update %x : memref<i32> {
  ^bb0(%old: i32):
    acc.yield %value : i32
  }
  acc.atomic.update %x : memref<i32> {
  ^bb0(%old: i32):
    %new = arith.muli %old, %zero : i32
    acc.yield %new : i32
  }
  acc.atomic.update %x : memref<i32> {
  ^bb0(%old: i32):
    %new = arith.addi %old, %value : i32
    acc.yield %new : i32
  }
  return
}

func.func @empty_environment(%queue: i32) {
  acc.kernel_environment wait({%queue : i32}) {
  }
  return
}

func.func @dead_code(%x: memref<i32>, %a: i32) -> i32 {
  %never = arith.constant false
  %unused = memref.alloca() : memref<i32>
  %loaded = memref.load %x[] : memref<i32>
  %square = arith.muli %loaded, %loaded : i32
  %chosen = scf.if %never -> i32 {
    memref.store %square, %x[] : memref<i32>
    scf.yield %square : i32
  } else {
    scf.yield %a : i32
  }
  return %chosen : i32
^unreached:
  memref.store %a, %x[] : memref<i32>
  return %loaded : i32
}
