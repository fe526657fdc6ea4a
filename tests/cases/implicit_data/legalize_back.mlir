// RUN: --pass-pipeline=builtin.module(func.func(openacc-legalize-data-values{host-to-device=false}))
func.func @back_to_the_host(%a: memref<f32>) {
  %0 = acc.deviceptr varPtr(%a : memref<f32>) -> memref<f32>
  acc.data dataOperands(%0 : memref<f32>) {
    %1 = acc.deviceptr varPtr(%0 : memref<f32>) -> memref<f32>
    acc.kernels dataOperands(%1 : memref<f32>) {
      %2 = memref.load %1[] : memref<f32>
      acc.terminator
    }
    acc.terminator
  }
  return
}
