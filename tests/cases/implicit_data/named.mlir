// RUN: --acc-implicit-data
// The body names the host's variables. Those that a clause names get no other; `%after` is also used outside its loop.
acc.private.recipe @scalar : memref<f32> init {
^bb0(%original: memref<f32>):
  %0 = memref.alloca() : memref<f32>
  acc.yield %0 : memref<f32>
}
func.func @f(%mapped: memref<f32>, %own: memref<f32>, %inner: memref<f32>, %after: memref<f32>, %n: index) {
  %0 = acc.present varPtr(%mapped : memref<f32>) -> memref<f32>
  %1 = acc.private varPtr(%own : memref<f32>) recipe(@scalar) -> memref<f32>
  acc.parallel dataOperands(%0 : memref<f32>) private(%1 : memref<f32>) {
    memref.copy %mapped, %own : memref<f32> to memref<f32>
    %2 = acc.private varPtr(%inner : memref<f32>) recipe(@scalar) -> memref<f32>
    %3 = acc.private varPtr(%after : memref<f32>) recipe(@scalar) -> memref<f32>
    acc.loop private(%2, %3 : memref<f32>, memref<f32>) control(%i : index) = (%n : index) to (%n : index) step (%n : index) {
      memref.copy %inner, %after : memref<f32> to memref<f32>
      acc.yield
    } attributes {seq = [#acc.device_type<none>]}
    memref.copy %after, %own : memref<f32> to memref<f32>
    acc.yield
  }
  return
}
