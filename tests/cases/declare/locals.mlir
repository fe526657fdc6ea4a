// RUN: --acc-lower-declare --acc-verify-pairing --acc-lower-declare
func.func @every_clause(%x: !fir.ref<f32>, %i: index) {
  %part = acc.bounds extent(%i : index)
  %0 = acc.copyin varPtr(%x : !fir.ref<f32>) bounds(%part) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, modifiers = #acc<data_clause_modifier alwaysin,capture>}
  %1 = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copyin>, modifiers = #acc<data_clause_modifier readonly>}
  %2 = acc.create varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copyout>, modifiers = #acc<data_clause_modifier zero>}
  %3 = acc.create varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_create_zero>}
  %4 = acc.present varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %5 = acc.declare_device_resident varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %6 = acc.deviceptr varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %7 = acc.declare_link varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %token = acc.declare_enter dataOperands(%0, %1, %2, %3, %4, %5, %6, %7 : !fir.ref<f32>, !fir.ref<f32>, !fir.ref<f32>, !fir.ref<f32>, !fir.ref<f32>, !fir.ref<f32>, !fir.ref<f32>, !fir.ref<f32>)
  return
}

func.func @two_directives_two_returns(%x: !fir.ref<f32>, %on: i1, %y: !fir.ref<f32>) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  %e = acc.create varPtr(%y : !fir.ref<f32>) -> !fir.ref<f32>
  %inner = acc.declare_enter dataOperands(%e : !fir.ref<f32>)
  cf.cond_br %on, ^early, ^late
^early:
  return
^late:
  cf.cond_br %on, ^stop, ^done
^stop:
  fir.unreachable
^done:
  return
}

func.func @scope_is_a_loop_body(%x: !fir.ref<f32>, %on: i1, %i: index) {
  cf.br ^head
^head:
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  cf.cond_br %on, ^head, ^done(%i : index)
^done(%last: index):
  return
}

func.func @scope_is_a_region(%x: !fir.ref<f32>, %on: i1) {
  fir.if %on {
    %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
    %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  }
  return
}

func.func @closed_on_one_path(%x: !fir.ref<f32>, %on: i1) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  cf.cond_br %on, ^closed, ^join
^closed:
  acc.declare_exit token(%token) dataOperands(%d : !fir.ref<f32>)
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  cf.br ^join
^join:
  return
}
