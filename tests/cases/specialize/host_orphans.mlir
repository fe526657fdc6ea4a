// RUN: --acc-specialize-for-host
acc.private.recipe @scratch : memref<i32> init {
^bb0(%original: memref<i32>):
  %copy = memref.alloca() : memref<i32>
  acc.yield %copy : memref<i32>
}

// An index that nothing else reads is its own private copy; the caller's variable is not.
func.func @orphans(%total: memref<i32>, %scratch: memref<i32>, %n: i32) {
  %one = arith.constant 1 : i32
  %index = memref.alloca() : memref<i32>
  %own_index = acc.private varPtr(%index : memref<i32>) recipe(@scratch) -> memref<i32>
  %own_scratch = acc.private varPtr(%scratch : memref<i32>) recipe(@scratch) -> memref<i32>
  acc.loop private(%own_index, %own_scratch : memref<i32>, memref<i32>) control(%i : i32) = (%one : i32) to (%n : i32) step (%one : i32) {
    memref.store %i, %own_index[] : memref<i32>
    acc.atomic.capture {
      acc.atomic.read %own_scratch = %total : memref<i32>, memref<i32>, i32
      acc.atomic.update %total : memref<i32> {
      ^bb0(%old: i32):
        %new = arith.addi %old, %i : i32
        acc.yield %new : i32
      }
    }
    acc.yield
  } attributes {inclusiveUpperbound = array<i1: true>, independent = [#acc.device_type<none>]}
  acc.serial {
    acc.atomic.write %total = %one : memref<i32>, i32
    acc.yield
  }
  return
}
