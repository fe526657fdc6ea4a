// RUN: --acc-verify-pairing -o /dev/null
func.func @wrong_op(%x: !fir.ref<f32>) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.delete accPtr(%d : !fir.ref<f32>)
  return
}

func.func @wrong_clause(%x: !fir.ref<f32>) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>)
  return
}

func.func @wrong_variable(%x: !fir.ref<f32>, %y: !fir.ref<f32>) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%y : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  return
}

func.func @wrong_bounds(%x: !fir.ref<f32>, %i: index) {
  %a = acc.bounds extent(%i : index)
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) bounds(%a) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  return
}

func.func @wrong_counter(%x: !fir.ref<f32>) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x", structured = false}
  return
}

func.func @needless_exit(%x: !fir.ref<f32>) {
  %d = acc.deviceptr varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  acc.delete accPtr(%d : !fir.ref<f32>)
  return
}

func.func @no_entry(%x: !fir.ref<f32>) {
  acc.delete accPtr(%x : !fir.ref<f32>)
  return
}

fir.global @no_destructor(0.0 : f32) : f32
acc.global_ctor @no_destructor_acc_ctor {
  %x = fir.address_of(@no_destructor) : !fir.ref<f32>
  %d = acc.create varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_create>, structured = false}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  acc.terminator
}

fir.global @no_constructor(0.0 : f32) : f32
acc.global_dtor @no_constructor_acc_dtor {
  %x = fir.address_of(@no_constructor) : !fir.ref<f32>
  %d = acc.getdeviceptr varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_create>, structured = false}
  acc.declare_exit dataOperands(%d : !fir.ref<f32>)
  acc.delete accPtr(%d : !fir.ref<f32>) {dataClause = #acc<data_clause acc_create>, structured = false}
  acc.terminator
}

fir.global @other_clause(0.0 : f32) : f32
acc.global_ctor @other_clause_acc_ctor {
  %x = fir.address_of(@other_clause) : !fir.ref<f32>
  %d = acc.create varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_create>, structured = false}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  acc.terminator
}
acc.global_dtor @other_clause_acc_dtor {
  %x = fir.address_of(@other_clause) : !fir.ref<f32>
  %d = acc.getdeviceptr varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copyin>, structured = false}
  acc.declare_exit dataOperands(%d : !fir.ref<f32>)
  acc.delete accPtr(%d : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copyin>, structured = false}
  acc.terminator
}
