// RUN:
// REFERENCE: fir-opt-22
module attributes {gpu.container_module} {
  gpu.module @device [#nvvm.target<chip = "sm_80">] {
    gpu.func @fill(%a: !fir.ref<f32>, %n: i32) workgroup(%tile : memref<8xf32, 3>) private(%own : memref<f32, 5>) kernel attributes {note} {
      %x = gpu.thread_id x
      %y = gpu.block_dim y upper_bound 64
      %0 = cuf.shared_memory[%n : i32] !fir.array<?xf32>, %x : index align 16 {isStatic} -> !fir.ref<!fir.array<?xf32>>
      gpu.barrier
      gpu.return
    }
    gpu.func @twice(%v: i32) -> i32 {
      gpu.return %v : i32
    }
  }
  fir.global @weights {data_attr = #cuf.cuda<constant>} : f32
  func.func @host(%a: !fir.ref<f32>, %n: i32, %i: index, %l: i64, %stream: !fir.ref<i64>) {
    gpu.launch_func @device::@fill blocks in (%i, %i, %i) threads in (%i, %i, %i) dynamic_shared_memory_size %n args(%a : !fir.ref<f32>, %n : i32)
    %token = cuf.stream_cast %stream : !fir.ref<i64>
    %done = gpu.launch_func async [%token] @device::@fill clusters in (%l, %l, %l) blocks in (%l, %l, %l) threads in (%l, %l, %l) : i64 args(%a : !fir.ref<f32>, %n : i32)
    %handle = cuf.register_module @device -> !llvm.ptr
    cuf.register_kernel @device::@fill(%handle : !llvm.ptr)
    %address = cuf.device_address @weights -> !fir.ref<f32>
    cuf.sync_descriptor @weights
    return
  }
}
