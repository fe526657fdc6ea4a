; All that the library and the kernels know of NVIDIA's GPUs and of their driver.

@accolade_status = externally_initialized global ptr null, align 8
@locked = internal addrspace(1) global i32 0, align 4
@ending = internal addrspace(1) global i32 0, align 4
@as_text = internal constant [3 x i8] c"%s\00"

declare ptr @malloc(i64)
declare i32 @vprintf(ptr, ptr)

define i32 @accolade_lane() alwaysinline {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %lane
}

define i32 @accolade_lanes() alwaysinline {
  %lanes = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  ret i32 %lanes
}

define i32 @accolade_gang() alwaysinline {
  %gang = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  ret i32 %gang
}

define i32 @accolade_gang_count() alwaysinline {
  %count = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  ret i32 %count
}

define void @accolade_barrier() alwaysinline convergent {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; Every lane of the warp takes part.
define i32 @accolade_shuffle_down(i32 %value, i32 %distance) alwaysinline convergent {
  %other = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %value, i32 %distance, i32 31)
  ret i32 %other
}

define float @accolade_atomic_add_f32(ptr %sum, float %term) alwaysinline {
  %old = atomicrmw fadd ptr %sum, float %term syncscope("device") monotonic
  ret float %old
}

define double @accolade_atomic_add_f64(ptr %sum, double %term) alwaysinline {
  %old = atomicrmw fadd ptr %sum, double %term syncscope("device") monotonic
  ret double %old
}

; From sm_70 on, a lane that spins does not keep the others of its warp from running.
define internal void @take(ptr addrspace(1) %flag) alwaysinline {
  br label %spin
spin:
  %old = atomicrmw xchg ptr addrspace(1) %flag, i32 1 syncscope("device") monotonic
  %was_free = icmp eq i32 %old, 0
  br i1 %was_free, label %taken, label %spin
taken:
  fence syncscope("device") seq_cst
  ret void
}

define void @accolade_lock() alwaysinline {
  call void @take(ptr addrspace(1) @locked)
  ret void
}

define void @accolade_unlock() alwaysinline {
  fence syncscope("device") seq_cst
  %old = atomicrmw xchg ptr addrspace(1) @locked, i32 0 syncscope("device") monotonic
  ret void
}

; True for `acc_device_default`, `acc_device_not_host`, `acc_device_nvidia` and `acc_device_current`.
define i32 @acc_on_device(i32 %kind) alwaysinline {
  switch i32 %kind, label %no [ i32 1, label %yes  i32 3, label %yes  i32 4, label %yes  i32 10, label %yes ]
yes:
  ret i32 1
no:
  ret i32 0
}

; Null if the heap is full.
define ptr @accolade_try_allocate(i64 %bytes) alwaysinline {
  %block = call ptr @malloc(i64 %bytes)
  ret ptr %block
}

define ptr @accolade_pointer_to(i64 %address) alwaysinline {
  %pointer = inttoptr i64 %address to ptr
  ret ptr %pointer
}

; Prints the text up to its NUL, in one piece.
define void @accolade_print(ptr %text) alwaysinline {
  %arguments = alloca ptr, align 8
  store ptr %text, ptr %arguments
  %count = call i32 @vprintf(ptr @as_text, ptr %arguments)
  ret void
}

; The runtime's `Status`, for the first lane that asks. The others wait here until it has trapped.
define ptr @accolade_claim_status() alwaysinline {
  call void @take(ptr addrspace(1) @ending)
  %status = load ptr, ptr @accolade_status
  ret ptr %status
}

define void @accolade_trap() alwaysinline noreturn {
  fence seq_cst
  call void @llvm.trap()
  unreachable
}
