// RUN: --acc-verify-pairing -o /dev/null
func.func @missing(%x: !fir.ref<f32>) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.data dataOperands(%d : !fir.ref<f32>) { acc.terminator }
  return
}

func.func @doubled(%x: !fir.ref<f32>) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.data dataOperands(%d : !fir.ref<f32>) { acc.terminator }
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  return
}

func.func @early_return(%x: !fir.ref<f32>, %on: i1) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  cf.cond_br %on, ^early, ^late
^early:
  return
^late:
  acc.declare_exit token(%token) dataOperands(%d : !fir.ref<f32>)
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  return
}

func.func @exit_in_one_branch(%x: !fir.ref<f32>, %on: i1) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.data dataOperands(%d : !fir.ref<f32>) { acc.terminator }
  fir.if %on {
    acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  }
  return
}

func.func @exit_in_a_loop(%x: !fir.ref<f32>, %i: index) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.data dataOperands(%d : !fir.ref<f32>) { acc.terminator }
  fir.do_loop %j = %i to %i step %i {
    acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  }
  return
}

func.func @entry_in_a_loop(%x: !fir.ref<f32>, %on: i1) {
  cf.br ^head
^head:
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.data dataOperands(%d : !fir.ref<f32>) { acc.terminator }
  cf.cond_br %on, ^head, ^done
^done:
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  return
}

func.func @exit_before_construct(%x: !fir.ref<f32>) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.data dataOperands(%d : !fir.ref<f32>) { acc.terminator }
  return
}

func.func @look_up_without_directive(%x: !fir.ref<f32>) {
  %d = acc.getdeviceptr varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_delete>, structured = false}
  acc.delete accPtr(%d : !fir.ref<f32>) {dataClause = #acc<data_clause acc_delete>, structured = false}
  return
}

func.func @look_up_without_exit(%x: !fir.ref<f32>) {
  %d = acc.getdeviceptr varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_delete>, structured = false}
  acc.exit_data dataOperands(%d : !fir.ref<f32>)
  return
}
