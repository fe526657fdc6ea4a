// RUN: --acc-lower-atomics
func.func @atomics(%x: !fir.ref<i32>, %real: !fir.ref<f64>, %z: !fir.ref<complex<f64>>, %value: complex<f64>) {
  acc.atomic.capture {
    acc.atomic.read %real = %x : !fir.ref<f64>, !fir.ref<i32>, i32
    acc.atomic.update %x : !fir.ref<i32> {
    ^bb0(%old: i32):
      %new = arith.muli %old, %old : i32
      acc.yield %new : i32
    }
  }
  acc.atomic.write %z = %value : !fir.ref<complex<f64>>, complex<f64>
  return
}
