// RUN: --acc-initialize-fir-analyses --acc-implicit-data
// flang's names do not tell these types apart, and another symbol has one of them.
func.func private @firstprivatization_ptr_f32()

func.func @clashes(%signed: !fir.ref<i32>, %unsigned: !fir.ref<ui32>, %overlaid: !fir.ptr<f32>, %again: !fir.ref<ui32>) {
  acc.parallel {
    fir.call @use(%signed, %unsigned, %overlaid, %again) : (!fir.ref<i32>, !fir.ref<ui32>, !fir.ptr<f32>, !fir.ref<ui32>) -> ()
    acc.yield
  }
  return
}
