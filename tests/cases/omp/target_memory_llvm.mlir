// RUN: --omp-lower-target-memory
// 24, 13 and 72 bytes.
llvm.func @aggregates(%device: i32) {
  %0 = omp.target_allocmem %device : i32, !llvm.struct<(i8, ptr, f32)>
  %1 = omp.target_allocmem %device : i32, !llvm.struct<packed (i8, i64, f32)>
  %2 = omp.target_allocmem %device : i32, !llvm.array<3 x struct<"cell", (array<5 x i16>, f64)>>
  omp.target_freemem %device, %2 : i32, i64
  llvm.return
}
