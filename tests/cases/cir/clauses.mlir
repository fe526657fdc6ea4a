// RUN: --acc-pipeline
// As in clang's IR, each body names the host's variables. Only `scale`, `rest`, `row`, `cell` and `@loose` lack a clause.
!s32i = !cir.int<s, 32>
!u64i = !cir.int<u, 64>
!int = !cir.ptr<!s32i>
!rec_Cell = !cir.record<struct "Cell" {!s32i}>
acc.private.recipe @privatization__ZTSi : !int init {
^bb0(%original: !int):
  %0 = cir.alloca !s32i, !int, ["openacc.private.init"] {alignment = 4 : i64}
  acc.yield
}
cir.global external @mapped = #cir.int<0> : !s32i
cir.global external @loose = #cir.zero : !cir.array<!s32i x 4>
cir.global external @declared = #cir.int<0> : !s32i
acc.global_ctor @declared_acc_ctor {
  %0 = cir.get_global @declared : !int
  %1 = acc.declare_link varPtr(%0 : !int) -> !int {name = "declared"}
  %2 = acc.declare_enter dataOperands(%1 : !int)
  acc.terminator
}
cir.func @body(%n: !s32i, %length: !u64i) {
  %x = cir.alloca !int, !cir.ptr<!int>, ["x"] {alignment = 8 : i64}
  %rest = cir.alloca !int, !cir.ptr<!int>, ["rest"] {alignment = 8 : i64}
  %scale = cir.alloca !s32i, !int, ["scale"] {alignment = 4 : i64}
  %t = cir.alloca !s32i, !int, ["t"] {alignment = 4 : i64}
  %cell = cir.alloca !rec_Cell, !cir.ptr<!rec_Cell>, ["cell"] {alignment = 4 : i64}
  %row = cir.alloca !s32i, !int, %length : !u64i, ["row"] {alignment = 16 : i64}
  %extent = builtin.unrealized_conversion_cast %n : !s32i to si32
  %section = acc.bounds extent(%extent : si32)
  %dx = acc.copyin varPtr(%x : !cir.ptr<!int>) bounds(%section) -> !cir.ptr<!int> {name = "x[:n]"}
  %global = cir.get_global @mapped : !int
  %dg = acc.copyin varPtr(%global : !int) -> !int {name = "mapped"}
  acc.parallel dataOperands(%dx, %dg : !cir.ptr<!int>, !int) {
    %pt = acc.private varPtr(%t : !int) recipe(@privatization__ZTSi) -> !int {name = "t"}
    acc.loop private(%pt : !int) {
      cir.while {
        %0 = cir.load %scale : !int, !s32i
        %1 = cir.cast int_to_bool %0 : !s32i -> !cir.bool
        cir.condition(%1)
      } do {
        %0 = cir.load %x : !cir.ptr<!int>, !int
        %1 = cir.load %rest : !cir.ptr<!int>, !int
        %2 = cir.get_global @mapped : !int
        %3 = cir.get_global @loose : !cir.ptr<!cir.array<!s32i x 4>>
        %4 = cir.cast array_to_ptrdecay %3 : !cir.ptr<!cir.array<!s32i x 4>> -> !int
        %5 = cir.get_global @declared : !int
        %6 = cir.get_member %cell[0] {name = "count"} : !cir.ptr<!rec_Cell> -> !int
        cir.copy %2 to %t : !int
        cir.copy %5 to %row : !int
        cir.yield
      }
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.delete accPtr(%dg : !int) {dataClause = #acc<data_clause acc_copyin>, name = "mapped"}
  acc.delete accPtr(%dx : !cir.ptr<!int>) bounds(%section) {dataClause = #acc<data_clause acc_copyin>, name = "x[:n]"}
  cir.return
}
