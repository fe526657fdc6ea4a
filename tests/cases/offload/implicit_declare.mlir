// RUN: --acc-implicit-declare
// REFERENCE: fir-opt-22
fir.global @variable : i32
fir.global @in_routine : i32
fir.global @host_only : i32
fir.global @declared {acc.declare = #acc.declare<dataClause = acc_create>} : i32
fir.global @table constant : i32
fir.global @in_used_recipe constant : i32
fir.global @in_unused_recipe constant : i32
fir.global @_QMmE.n.cell constant : i8
fir.global @_QMmE.dt.cell constant : !fir.ref<i8> {
  %name = fir.address_of(@_QMmE.n.cell) : !fir.ref<i8>
  fir.has_value %name : !fir.ref<i8>
}
acc.private.recipe @used : !fir.ref<i32> init {
^bb0(%original: !fir.ref<i32>):
  %0 = fir.address_of(@in_used_recipe) : !fir.ref<i32>
  acc.yield %0 : !fir.ref<i32>
}
acc.private.recipe @unused : !fir.ref<i32> init {
^bb0(%original: !fir.ref<i32>):
  %0 = fir.address_of(@in_unused_recipe) : !fir.ref<i32>
  acc.yield %0 : !fir.ref<i32>
}
acc.routine @routine func(@helper) seq
func.func @helper() attributes {acc.routine_info = #acc.routine_info<[@routine]>} {
  %0 = fir.address_of(@in_routine) : !fir.ref<i32>
  return
}
func.func @main() {
  %host = fir.address_of(@host_only) : !fir.ref<i32>
  %private = acc.private varPtr(%host : !fir.ref<i32>) recipe(@used) -> !fir.ref<i32>
  acc.parallel private(%private : !fir.ref<i32>) {
    %0 = fir.address_of(@variable) : !fir.ref<i32>
    %1 = fir.address_of(@declared) : !fir.ref<i32>
    %2 = fir.address_of(@table) : !fir.ref<i32>
    %3 = fir.alloca !fir.array<4x!fir.type<_QMmTcell{mass:f32}>>
    acc.yield
  }
  return
}
