// RUN: --canonicalize --cse
// No branch leads to these blocks, but a `goto` and a switch do.
!s32i = !cir.int<s, 32>
cir.func @labels(%c: !cir.bool, %p: !cir.ptr<!s32i>) {
  cir.if %c {
    cir.goto "late"
  }
  cir.return
^bb1:
  cir.label "late"
  %0 = cir.const #cir.int<1> : !s32i
  cir.store %0, %p : !s32i, !cir.ptr<!s32i>
  cir.return
}
cir.func @cases(%v: !s32i, %p: !cir.ptr<!s32i>) {
  cir.switch(%v : !s32i) {
    cir.break
  ^bb1:
    cir.case(default, []) {
      cir.store %v, %p : !s32i, !cir.ptr<!s32i>
      cir.yield
    }
    cir.yield
  }
  cir.return
}
