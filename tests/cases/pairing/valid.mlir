// RUN: --acc-verify-pairing -o /dev/null
func.func @exit_on_each_return(%x: !fir.ref<f32>, %on: i1) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  cf.cond_br %on, ^early, ^late
^early:
  acc.declare_exit token(%token) dataOperands(%d : !fir.ref<f32>)
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  return
^late:
  acc.declare_exit token(%token) dataOperands(%d : !fir.ref<f32>)
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  return
}

func.func @exit_in_each_branch(%x: !fir.ref<f32>, %on: i1) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.data dataOperands(%d : !fir.ref<f32>) { acc.terminator }
  fir.if %on {
    acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  } else {
    acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  }
  return
}

func.func @stops_while_open(%x: !fir.ref<f32>, %on: i1) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  cf.cond_br %on, ^stop, ^done
^stop:
  fir.unreachable
^done:
  acc.declare_exit token(%token) dataOperands(%d : !fir.ref<f32>)
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  return
}

func.func @pair_in_a_loop(%x: !fir.ref<f32>, %on: i1) {
  cf.br ^head
^head:
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.data dataOperands(%d : !fir.ref<f32>) { acc.terminator }
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  cf.cond_br %on, ^head, ^done
^done:
  return
}

func.func @equal_bounds(%x: !fir.ref<f32>, %i: index) {
  %a = acc.bounds extent(%i : index)
  %b = acc.bounds extent(%i : index)
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) bounds(%a) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  acc.data dataOperands(%d : !fir.ref<f32>) { acc.terminator }
  acc.copyout accPtr(%d : !fir.ref<f32>) bounds(%b) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  return
}

func.func @no_exit_needed(%x: !fir.ref<f32>) {
  %0 = acc.deviceptr varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %1 = acc.declare_link varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %2 = acc.use_device varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %3 = acc.cache varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  %4 = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {structured = false}
  acc.enter_data dataOperands(%4 : !fir.ref<f32>)
  return
}

func.func @reduction_is_copied(%x: !fir.ref<f32>) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_reduction>}
  acc.data dataOperands(%d : !fir.ref<f32>) { acc.terminator }
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  return
}

func.func @x_acc_declare_post_alloc(%x: !fir.ref<f32>) {
  %d = acc.create varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {structured = false}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  return
}

func.func @x_acc_declare_post_dealloc(%x: !fir.ref<f32>) {
  %d = acc.getdeviceptr varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_delete>, structured = false}
  acc.declare_exit dataOperands(%d : !fir.ref<f32>)
  return
}

// ClangIR leaves the ops of a constructor and a destructor structured.
fir.global @structured(0.0 : f32) : f32
acc.global_ctor @structured_acc_ctor {
  %x = fir.address_of(@structured) : !fir.ref<f32>
  %d = acc.create varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_create>}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  acc.terminator
}
acc.global_dtor @structured_acc_dtor {
  %x = fir.address_of(@structured) : !fir.ref<f32>
  %d = acc.getdeviceptr varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_create>}
  acc.declare_exit dataOperands(%d : !fir.ref<f32>)
  acc.delete accPtr(%d : !fir.ref<f32>) {dataClause = #acc<data_clause acc_create>}
  acc.terminator
}

fir.global @linked_allocatable(0.0 : f32) : f32
acc.global_ctor @linked_allocatable_acc_ctor {
  %x = fir.address_of(@linked_allocatable) : !fir.ref<f32>
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_declare_link>, implicit = true, structured = false}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  acc.terminator
}
