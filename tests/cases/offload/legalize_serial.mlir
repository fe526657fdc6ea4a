// RUN: --acc-legalize-serial
func.func @main(%x: memref<f32>, %queue: i64, %on_device: i1) {
  %device = acc.present varPtr(%x : memref<f32>) -> memref<f32>
  acc.serial dataOperands(%device : memref<f32>) async(%queue : i64) wait if(%on_device) {
    %0 = memref.load %device[] : memref<f32>
    memref.store %0, %device[] : memref<f32>
    acc.yield
  } attributes {defaultAttr = #acc<defaultvalue none>}
  return
}
