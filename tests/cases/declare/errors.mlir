// RUN: --acc-lower-declare --split-input-file --allow-unregistered-dialect -o /dev/null
fir.global @x(0.0 : f32) {acc.declare = #acc.declare<dataClause = acc_copyout>} : f32

// -----
fir.global @x(0.0 : f32) {acc.declare = #acc.declare<dataClause = acc_create>} : f32
func.func private @x_acc_ctor()

// -----
"toy.global"() {sym_name = "x", acc.declare = #acc.declare<dataClause = acc_create>} : () -> ()

// -----
func.func @exit_op_without_declare_exit(%x: !fir.ref<f32>) {
  %d = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32> {dataClause = #acc<data_clause acc_copy>, name = "x"}
  %token = acc.declare_enter dataOperands(%d : !fir.ref<f32>)
  acc.copyout accPtr(%d : !fir.ref<f32>) to varPtr(%x : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copy>, name = "x"}
  return
}
