// RUN: --omp-lower-target-memory --split-input-file
func.func @sizes(%device: i64, %count: index, %length: i32) {
  %fixed = omp.target_allocmem %device : i64, !fir.array<2x3x!fir.type<pair{a:i8,b:f64}>>
  %strings = omp.target_allocmem %device : i64, !fir.array<4x?x!fir.char<2,?>>(%length : i32), %count
  omp.target_freemem %device, %strings : i64, i64
  return
}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<4xi64>, f64 = dense<32> : vector<2xi64>>} {
  func.func @narrow_target(%device: i32) {
    %0 = omp.target_allocmem %device : i32, !fir.type<pair{a:i8,b:f64}>
    omp.target_freemem %device, %0 : i32, i64
    return
  }
}

// -----

func.func private @omp_target_free(!fir.ref<i64>, i32)
func.func @declared_by_the_program(%device: i32, %address: i64) {
  omp.target_freemem %device, %address : i32, i64
  return
}
