// RUN: --acc-lower-declare --acc-verify-pairing --acc-lower-declare
memref.global @weights : memref<4xf32> = uninitialized {acc.declare = #acc.declare<dataClause = acc_declare_device_resident>}
memref.global "private" @elsewhere : memref<4xf32> {acc.declare = #acc.declare<dataClause = acc_create>}

func.func @each_iteration(%x: memref<?xf32>, %n: index) {
  scf.for %i = %n to %n step %n {
    %row = acc.bounds lowerbound(%i : index) extent(%n : index)
    %0 = acc.copyin varPtr(%x : memref<?xf32>) bounds(%row) -> memref<?xf32> {dataClause = #acc<data_clause acc_copy>}
    %token = acc.declare_enter dataOperands(%0 : memref<?xf32>)
  }
  return
}
