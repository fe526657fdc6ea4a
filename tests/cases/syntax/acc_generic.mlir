// RUN: --mlir-print-op-generic
// REFERENCE: fir-opt-22
acc.routine @for_device func(@defaults) gang(dim: 1) bind("other")
func.func @defaults(%x: !fir.ref<f32>, %n: i32) {
  %whole = acc.bounds extent(%n : i32)
  %device = acc.copyin varPtr(%x : !fir.ref<f32>) bounds(%whole) async(%n : i32) -> !fir.ref<f32>
  acc.parallel dataOperands(%device : !fir.ref<f32>) wait({%n : i32}) {
    acc.loop gang({num=%n : i32}) vector(%n : i32) control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.copyout accPtr(%device : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>)
  return
}
