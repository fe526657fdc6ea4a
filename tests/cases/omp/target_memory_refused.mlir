// RUN: --omp-lower-target-memory --split-input-file
func.func @f(%d: i32) {
  %0 = omp.target_allocmem %d : i32, !fir.array<?xf32>
  return
}

// -----

func.func @f(%d: i32) {
  %0 = omp.target_allocmem %d : i32, !fir.char<1,?>
  return
}

// -----

func.func @f(%d: i32) {
  %0 = omp.target_allocmem %d : i32, !fir.array<*:f32>
  return
}

// -----

func.func @f(%d: i32) {
  %0 = omp.target_allocmem %d : i32, none
  return
}

// -----

func.func @f(%d: i32) {
  %0 = omp.target_allocmem %d : i32, !fir.array<4000000000x4000000000xf64>
  return
}

// -----

llvm.func @omp_target_alloc(i64, i32) -> !llvm.ptr
func.func @f(%d: i32) {
  %0 = omp.target_allocmem %d : i32, f32
  return
}
