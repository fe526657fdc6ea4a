// RUN:
// REFERENCE: fir-opt-22
acc.private.recipe @own : !fir.ref<f32> init {
^bb0(%original: !fir.ref<f32>):
  %copy = fir.alloca f32
  acc.yield %copy : !fir.ref<f32>
} destroy {
^bb0(%original: !fir.ref<f32>, %copy: !fir.ref<f32>):
  acc.terminator
}
acc.firstprivate.recipe @seeded : !fir.ref<f32> attributes {note} init {
^bb0(%original: !fir.ref<f32>):
  acc.yield %original : !fir.ref<f32>
} copy {
^bb0(%from: !fir.ref<f32>, %to: !fir.ref<f32>):
  acc.terminator
}
acc.reduction.recipe @largest : !fir.ref<f32> reduction_operator <max> init {
^bb0(%original: !fir.ref<f32>):
  acc.yield %original : !fir.ref<f32>
} combiner {
^bb0(%total: !fir.ref<f32>, %part: !fir.ref<f32>):
  acc.yield %total : !fir.ref<f32>
}

func.func @entries(%x: !fir.ref<f32>, %box: !fir.box<!fir.array<?xf32>>, %raw: !llvm.ptr, %n: i32, %i: index) {
  %rows = acc.bounds extent(%n : i32) lowerbound(%i : index) {strideInBytes = false}
  %columns = acc.bounds upperbound(%i : index) stride(%i : index) startIdx(%n : i32) {strideInBytes = true}
  %0 = acc.get_lowerbound %rows : (!acc.data_bounds_ty) -> index
  %1 = acc.get_upperbound %rows : (!acc.data_bounds_ty) -> index
  %2 = acc.get_stride %rows : (!acc.data_bounds_ty) -> index
  %3 = acc.get_extent %rows : (!acc.data_bounds_ty) -> index
  %section = acc.copyin varPtr(%box : !fir.box<!fir.array<?xf32>>) async(%n : i32 [#acc.device_type<host>], %i : index) bounds(%rows, %columns) -> !fir.box<!fir.array<?xf32>> {dataClause = #acc<data_clause acc_copy>, name = "a(2:, :)"}
  acc.copyout accVar(%section : !fir.box<!fir.array<?xf32>>) bounds(%rows, %columns) async to var(%box : !fir.box<!fir.array<?xf32>>) {dataClause = #acc<data_clause acc_copy>}
  %opaque = acc.create varPtr(%raw : !llvm.ptr) varType(f64) varPtrPtr(%raw : !llvm.ptr) async -> !llvm.ptr {modifiers = #acc<data_clause_modifier "capture,alwaysout,zero,alwaysin">, structured = true}
  acc.delete accPtr(%opaque : !llvm.ptr) async(%n : i32) {dataClause = #acc<data_clause acc_create>, implicit = true}
  %attached = acc.attach var(%x : !fir.ref<f32>) -> !fir.ref<f32>
  acc.detach accPtr(%attached : !fir.ref<f32>)
  %found = acc.getdeviceptr varPtr(%x : !fir.ref<f32>) varType(i32) -> !fir.ref<f32> {structured = false}
  acc.update_host accPtr(%found : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) varType(i32)
  %private = acc.private varPtr(%x : !fir.ref<f32>) recipe(@own) -> !fir.ref<f32>
  %first = acc.firstprivate varPtr(%x : !fir.ref<f32>) recipe(@seeded) -> !fir.ref<f32>
  %sum = acc.reduction varPtr(%x : !fir.ref<f32>) recipe(@largest) -> !fir.ref<f32>
  acc.serial reduction(%sum : !fir.ref<f32>) private(%private : !fir.ref<f32>) firstprivate(%first : !fir.ref<f32>) {
    acc.yield
  }
  %4 = acc.firstprivate_map varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %5 = acc.deviceptr varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %6 = acc.present varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %7 = acc.nocreate varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %8 = acc.update_device varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %9 = acc.use_device varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %10 = acc.declare_device_resident varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %11 = acc.declare_link varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %12 = acc.cache varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {modifiers = #acc<data_clause_modifier readonly>}
  return
}
