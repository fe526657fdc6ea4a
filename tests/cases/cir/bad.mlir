// RUN: --split-input-file
cir.global external @g = #cir.int<300> : !cir.int<s, 8>
// -----
cir.global external @g = #cir.fp<1.0> : !cir.int<s, 32>
// -----
cir.global external @g : !cir.int<s, 0>
// -----
cir.func private @f(!cir.record<struct "S" {!cir.bool}>, !cir.record<struct "S" {!cir.float}>)
// -----
cir.global shared @g : !cir.bool
// -----
cir.func @f() -> !cir.int<s, 32> {
  cir.scope {
    cir.return
  }
  cir.unreachable
}
// -----
cir.func @f() {
  %0 = cir.get_global @g : !cir.ptr<!cir.bool>
  cir.return
}
// -----
cir.global external @g : !cir.float
cir.func @f() {
  %0 = cir.get_global @g : !cir.ptr<!cir.bool>
  cir.return
}
// -----
cir.func @f() {
  cir.call @g() : () -> ()
  cir.return
}
// -----
cir.func @f(%p: !cir.ptr<!cir.bool>) {
  %0 = cir.load %p : !cir.ptr<!cir.bool>, !cir.float
  cir.return
}
// -----
cir.func @f() {
  cir.asm
}
