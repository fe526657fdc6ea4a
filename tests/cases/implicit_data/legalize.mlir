// RUN: --openacc-legalize-data-values
// The innermost clause counts, and a data construct reaches only into compute constructs.
func.func @nested(%a: memref<f32>, %b: memref<f32>) {
  %0 = acc.deviceptr varPtr(%a : memref<f32>) -> memref<f32>
  %1 = acc.deviceptr varPtr(%b : memref<f32>) -> memref<f32>
  acc.data dataOperands(%0, %1 : memref<f32>, memref<f32>) {
    %2 = acc.deviceptr varPtr(%a : memref<f32>) -> memref<f32>
    acc.parallel dataOperands(%2 : memref<f32>) {
      memref.copy %a, %b : memref<f32> to memref<f32>
      acc.yield
    }
    memref.copy %a, %b : memref<f32> to memref<f32>
    acc.terminator
  }
  return
}

// A directive counts only where its exit is sure to follow.
func.func @declared(%a: memref<f32>, %stop: i1) {
  %0 = acc.deviceptr varPtr(%a : memref<f32>) -> memref<f32>
  %token = acc.declare_enter dataOperands(%0 : memref<f32>)
  acc.serial {
    %1 = memref.load %a[] : memref<f32>
    acc.yield
  }
  cf.cond_br %stop, ^abandon, ^work
^work:
  acc.serial {
    %1 = memref.load %a[] : memref<f32>
    acc.yield
  }
  cf.br ^leave
^leave:
  acc.declare_exit token(%token) dataOperands(%0 : memref<f32>)
  return
^abandon:
  return
}
