// RUN: --acc-specialize-for-host
// The outer loop may use the allocation as its copy. The inner loop's copy of that copy must be other memory.

acc.private.recipe @scalar : memref<i32> init {
^bb0(%original: memref<i32>):
  %copy = memref.alloca() : memref<i32>
  acc.yield %copy : memref<i32>
}

func.func @f(%one: i32, %two: i32, %out: memref<i32>) {
  %t = memref.alloca() : memref<i32>
  %outer = acc.private varPtr(%t : memref<i32>) recipe(@scalar) -> memref<i32>
  acc.loop private(%outer : memref<i32>) control(%i : i32) = (%one : i32) to (%two : i32) step (%one : i32) {
    memref.store %one, %outer[] : memref<i32>
    %inner = acc.private varPtr(%outer : memref<i32>) recipe(@scalar) -> memref<i32>
    acc.loop private(%inner : memref<i32>) control(%j : i32) = (%one : i32) to (%two : i32) step (%one : i32) {
      memref.store %two, %inner[] : memref<i32>
      acc.yield
    } attributes {seq = [#acc.device_type<none>]}
    %kept = memref.load %outer[] : memref<i32>
    memref.store %kept, %out[] : memref<i32>
    acc.yield
  } attributes {seq = [#acc.device_type<none>]}
  return
}
