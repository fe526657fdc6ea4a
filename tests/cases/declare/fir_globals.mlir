// RUN: --acc-lower-declare --acc-verify-pairing --acc-lower-declare
fir.global @_QMgridEstep(0.5 : f32) {acc.declare = #acc.declare<dataClause = acc_copyin_readonly>} : f32
fir.global @_QMgridEtable(1.0 : f32) {acc.declare = #acc.declare<dataClause = acc_declare_link>} : f32
fir.global common @shared_(dense<0> : vector<4xi8>) {acc.declare = #acc.declare<dataClause = acc_declare_device_resident, implicit = true>} : !fir.array<4xi8>

// Other files map these.
fir.global @_QMotherEx {acc.declare = #acc.declare<dataClause = acc_create>} : f32
fir.global linkonce_odr @_QMgridE.n.cell(0 : i8) {acc.declare = #acc.declare<dataClause = acc_copyin>} constant : i8

// The destructor takes its section, name and modifiers from the constructor.
fir.global @part(dense<0.0> : tensor<8xf32>) {acc.declare = #acc.declare<dataClause = acc_create>} : !fir.array<8xf32>
acc.global_ctor @part_acc_ctor {
  %address = fir.address_of(@part) : !fir.ref<!fir.array<8xf32>>
  %two = arith.constant 2 : index
  %section = acc.bounds lowerbound(%two : index) extent(%two : index)
  %device = acc.create varPtr(%address : !fir.ref<!fir.array<8xf32>>) bounds(%section) -> !fir.ref<!fir.array<8xf32>> {modifiers = #acc<data_clause_modifier zero>, name = "part(3:4)", structured = false}
  %token = acc.declare_enter dataOperands(%device : !fir.ref<!fir.array<8xf32>>)
  acc.terminator
}
