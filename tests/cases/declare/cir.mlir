// RUN: --acc-lower-declare --acc-verify-pairing --acc-lower-declare --allow-unregistered-dialect
!s32i = !cir.int<s, 32>
cir.global external @_ZN4grid5cellsE = #cir.zero : !cir.array<!s32i x 8> {acc.declare = #acc.declare<dataClause = acc_create>, acc.var_name = #acc.var_name<"grid::cells">}
cir.global "private" external @elsewhere : !s32i {acc.declare = #acc.declare<dataClause = acc_copyin>}

// The inner directive ends with its block, on a `break` and on a return; the outer one on both returns.
cir.func @nested(%x: !cir.ptr<!s32i>, %y: !cir.ptr<!s32i>, %on: !cir.bool) {
  %0 = acc.copyin varPtr(%x : !cir.ptr<!s32i>) -> !cir.ptr<!s32i> {name = "x"}
  %outer = acc.declare_enter dataOperands(%0 : !cir.ptr<!s32i>)
  cir.while {
    cir.condition(%on)
  } do {
    cir.scope {
      %1 = acc.create varPtr(%y : !cir.ptr<!s32i>) -> !cir.ptr<!s32i> {dataClause = #acc<data_clause acc_copyout>, name = "y"}
      %inner = acc.declare_enter dataOperands(%1 : !cir.ptr<!s32i>)
      cir.if %on {
        cir.break
      }
      cir.if %on {
        cir.return
      }
    }
    cir.yield
  }
  cir.return
}

// A cleanup region runs on every way out of its scope, so this directive is complete.
cir.func @cleanup(%x: !cir.ptr<!s32i>, %on: !cir.bool) {
  %0 = acc.present varPtr(%x : !cir.ptr<!s32i>) -> !cir.ptr<!s32i>
  %token = acc.declare_enter dataOperands(%0 : !cir.ptr<!s32i>)
  "cir.cleanup.scope"() ({
    cir.if %on {
      cir.return
    }
    cir.yield
  }, {
    acc.declare_exit token(%token) dataOperands(%0 : !cir.ptr<!s32i>)
    acc.delete accPtr(%0 : !cir.ptr<!s32i>) {dataClause = #acc<data_clause acc_present>}
    cir.yield
  }) : () -> ()
  cir.return
}
