// RUN: --acc-verify-pairing -o /dev/null
// A user's procedure whose name ends like a hook's must still close what it opens.
func.func @_QPgrid_post_alloc(%x: !fir.ref<f32>) {
  %d = acc.create varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {name = "x"}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  return
}
