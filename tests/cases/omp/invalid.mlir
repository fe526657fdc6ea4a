// RUN: --split-input-file
func.func @f(%d: f32) {
  %0 = omp.target_allocmem %d : f32, i32
  return
}

// -----

func.func @f(%d: i32) {
  %0 = "omp.target_allocmem"(%d) <{in_type = i32, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> i32
  return
}

// -----

func.func @f(%d: i32) {
  omp.target_freemem %d, %d : i32, i32
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  omp.parallel private(@missing %p -> %own : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @f(%n: i32) {
  omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
    omp.yield
  }
  return
}

// -----

func.func @f() {
  omp.wsloop {
    omp.barrier
  }
  return
}

// -----

func.func @f() {
  omp.critical(@missing) {
    omp.terminator
  }
  return
}

// -----

omp.critical.declare @lock hint(contended, uncontended)

// -----

omp.private {type = firstprivate} @seeded : i32

// -----

func.func @f(%p: !llvm.ptr, %q: !llvm.ptr, %n: i32) {
  omp.atomic.capture {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %q = %n : !llvm.ptr, i32
  }
  return
}
