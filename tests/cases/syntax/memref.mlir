// RUN:
// REFERENCE: mlir-opt-22
memref.global @outside : memref<2xf32>
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 16}
memref.global @blank : memref<f64> = uninitialized
func.func @all(%n: index, %x: f32, %m: memref<?x4xf32>, %bytes: memref<64xi8>, %shape: memref<1xindex>, %tag: memref<1xi32>) {
  %0 = memref.alloc(%n)[%n] {alignment = 8} : memref<?xf32, affine_map<(d0)[s0] -> (d0 + s0)>>
  %1 = memref.alloca() : memref<4xf32>
  %2 = memref.realloc %1(%n) : memref<4xf32> to memref<?xf32>
  memref.dealloc %2 : memref<?xf32>
  %3 = memref.load %m[%n, %n] {nontemporal = true} : memref<?x4xf32>
  memref.store %3, %1[%n] {nontemporal = false} : memref<4xf32>
  memref.copy %1, %2 : memref<4xf32> to memref<?xf32>
  %4 = memref.cast %1 : memref<4xf32> to memref<*xf32>
  %5 = memref.memory_space_cast %1 : memref<4xf32> to memref<4xf32, 1>
  %6 = memref.dim {note} %m, %n : memref<?x4xf32>
  %7 = memref.rank %4 : memref<*xf32>
  %8 = memref.get_global @table : memref<2xi32>
  %9 = memref.assume_alignment %1, 16 : memref<4xf32>
  %10:2 = memref.distinct_objects %1, %2 : memref<4xf32>, memref<?xf32>
  %11 = memref.collapse_shape %m [[0, 1]] : memref<?x4xf32> into memref<?xf32>
  %12 = memref.expand_shape %11 [[0, 1]] output_shape [%n, 4] : memref<?xf32> into memref<?x4xf32>
  %13 = memref.reinterpret_cast %4 to offset: [%n], sizes: [2, %n], strides: [%n, 1] : memref<*xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
  %14 = memref.subview %m[%n, 0] [1, 2] [1, 1] : memref<?x4xf32> to memref<2xf32, strided<[1], offset: ?>>
  %15 = memref.reshape %m(%shape) : (memref<?x4xf32>, memref<1xindex>) -> memref<?xf32>
  %16 = memref.transpose %m (i, j) -> (j, i) : memref<?x4xf32> to memref<4x?xf32, strided<[1, 4]>>
  %17 = memref.view %bytes[%n][%n] : memref<64xi8> to memref<?xf32>
  %18 = memref.extract_aligned_pointer_as_index %m : memref<?x4xf32> -> index
  %19:6 = memref.extract_strided_metadata %m : memref<?x4xf32> -> memref<f32>, index, index, index, index, index
  %20 = memref.atomic_rmw addf %x, %1[%n] : (f32, memref<4xf32>) -> f32
  %21 = memref.generic_atomic_rmw %1[%n] : memref<4xf32> {
  ^bb0(%old: f32):
    memref.atomic_yield %old : f32
  } {note}
  memref.prefetch %1[%n], write, locality<2>, data : memref<4xf32>
  memref.alloca_scope {
  }
  %22 = memref.alloca_scope -> f32 {
    memref.alloca_scope.return %x : f32
  }
  memref.dma_start %1[%n], %5[%n], %n, %tag[%n], %n, %n : memref<4xf32>, memref<4xf32, 1>, memref<1xi32>
  memref.dma_wait %tag[%n], %n : memref<1xi32>
  return
}
