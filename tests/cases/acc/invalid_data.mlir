// RUN: --split-input-file -o /dev/null
func.func @f(%raw: !llvm.ptr) {
  %0 = acc.copyin varPtr(%raw : !llvm.ptr) -> !llvm.ptr
  return
}

// -----
func.func @f(%n: i32) {
  %0 = acc.bounds lowerbound(%n : i32)
  return
}

// -----
func.func @f(%n: i32) {
  %0 = acc.copyin var(%n : i32) -> i32
  return
}

// -----
func.func @f(%x: !fir.ref<f32>) {
  %0 = acc.present varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>}
  return
}

// -----
func.func @f(%x: !fir.ref<f32>) {
  %0 = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {modifiers = #acc<data_clause_modifier zero,always>}
  return
}

// -----
func.func @f(%x: !fir.ref<f32>) {
  %0 = acc.create varPtr(%x : !fir.ref<f32>) varType(!fir.ref<f32>) -> !fir.ref<f32>
  return
}

// -----
func.func @f(%x: !fir.ref<f32>) {
  %0 = acc.create varPtr(%x : !fir.ref<f32>) -> !fir.ref<i32>
  return
}

// -----
func.func @f(%x: !fir.ref<f32>) {
  %0 = acc.private varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  return
}

// -----
acc.private.recipe @own : !fir.ref<f32> init {
^bb0(%x: !fir.ref<f32>):
  acc.yield %x : !fir.ref<f32>
}
func.func @f(%x: !fir.ref<f32>) {
  %0 = acc.reduction varPtr(%x : !fir.ref<f32>) recipe(@own) -> !fir.ref<f32>
  return
}

// -----
func.func @f(%x: !fir.ref<f32>) {
  acc.delete accPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copyout>}
  return
}

// -----
func.func @f(%x: !fir.ref<f32>, %y: !fir.ref<i32>) {
  acc.copyout accPtr(%y : !fir.ref<i32>) to varPtr(%x : !fir.ref<f32>)
  return
}

// -----
acc.private.recipe @empty : i32 init {
}

// -----
acc.private.recipe @other : i32 init {
^bb0(%a: i64):
  acc.yield
}

// -----
acc.firstprivate.recipe @short : i32 init {
^bb0(%a: i32):
  acc.yield
} copy {
^bb0(%a: i32):
  acc.terminator
}

// -----
acc.reduction.recipe @silent : i32 reduction_operator <add> init {
^bb0(%a: i32):
  acc.yield
} combiner {
^bb0(%a: i32, %b: i32):
  acc.yield
}

// -----
func.func private @f() attributes {a = #acc.declare<implicit = true>}

// -----
func.func private @f() attributes {a = #acc.declare_action<preAlloc = @a, preAlloc = @b>}
