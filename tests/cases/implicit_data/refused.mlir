// RUN: --acc-initialize-fir-analyses --acc-implicit-data --split-input-file
func.func @assumed_type(%arg0: !fir.ref<none>) {
  %x = fir.declare %arg0 {uniq_name = "_QFfEx"} : (!fir.ref<none>) -> !fir.ref<none>
  acc.parallel {
    fir.call @use(%x) : (!fir.ref<none>) -> ()
    acc.yield
  }
  return
}

// -----

func.func @opaque(%p: !llvm.ptr) {
  acc.kernels {
    fir.call @use(%p) : (!llvm.ptr) -> ()
    acc.terminator
  }
  return
}

// -----

func.func @offset(%x: memref<f32, strided<[], offset: 3>>) {
  acc.serial {
    %0 = memref.load %x[] : memref<f32, strided<[], offset: 3>>
    acc.yield
  }
  return
}
