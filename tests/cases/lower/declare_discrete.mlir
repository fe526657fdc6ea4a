// RUN: --acc-declare-to-runtime=mode=discrete
// The constructor runs at start, the allocation is reported, and the routine asks which copy to use.
!descriptor = !fir.box<!fir.heap<f32>>
fir.global @gain {acc.declare = #acc.declare<dataClause = acc_create>} : !descriptor
acc.global_ctor @gain_acc_ctor {
  %gain = fir.address_of(@gain) {acc.declare = #acc.declare<dataClause = acc_create>} : !fir.ref<!descriptor>
  %entry = acc.copyin varPtr(%gain : !fir.ref<!descriptor>) -> !fir.ref<!descriptor> {dataClause = #acc<data_clause acc_create>, implicit = true, name = "gain", structured = false}
  %token = acc.declare_enter dataOperands(%entry : !fir.ref<!descriptor>)
  acc.terminator
}
func.func private @gain_acc_declare_post_alloc() {
  return
}
func.func @allocate(%new: !descriptor) {
  %gain = fir.address_of(@gain) : !fir.ref<!descriptor>
  fir.store %new to %gain {acc.declare_action = #acc.declare_action<postAlloc = @gain_acc_declare_post_alloc>} : !fir.ref<!descriptor>
  return
}
acc.routine @routine func(@amplify) seq
func.func @amplify() attributes {acc.routine_info = #acc.routine_info<[@routine]>} {
  %gain = fir.address_of(@gain) : !fir.ref<!descriptor>
  %descriptor = fir.load %gain : !fir.ref<!descriptor>
  return
}
