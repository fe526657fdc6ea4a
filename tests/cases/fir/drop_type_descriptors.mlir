// RUN: --fir-drop-type-descriptors
// Dropped: a descriptor whose type is only declared, and its name, which nothing else refers to.
fir.global linkonce_odr @_QMfarE.n.idle(0 : i8) constant : i8
fir.global linkonce_odr @_QMfarE.dt.idle constant : !fir.ref<i8> {
  %0 = fir.address_of(@_QMfarE.n.idle) : !fir.ref<i8>
  fir.has_value %0 : !fir.ref<i8>
}
// Kept: one whose type is boxed, and what that refers to.
fir.global linkonce_odr @_QMfarE.n.boxed(0 : i8) constant : i8
fir.global linkonce_odr @_QMfarE.dt.boxed.8 constant : !fir.ref<i8> {
  %0 = fir.address_of(@_QMfarE.n.boxed) : !fir.ref<i8>
  fir.has_value %0 : !fir.ref<i8>
}
// Kept: a case of `select type`, a variable in a compute region, and a type of this file's own module.
fir.global linkonce_odr @_QMfarE.dt.matched(0 : i8) constant : i8
fir.global linkonce_odr @_QMfarE.dt.offloaded(0 : i8) constant : i8
fir.global linkonce_odr @_QMnearE.dt.own(0 : i8) constant : i8

func.func @_QMnearPuse(%idle: !fir.ref<!fir.type<_QMfarTidle{n : i32}>>, %boxed: !fir.ref<!fir.type<_QMfarTboxedK8{n : i64}>>, %any: !fir.class<none>) {
  %0 = fir.declare %idle {uniq_name = "idle"} : (!fir.ref<!fir.type<_QMfarTidle>>) -> !fir.ref<!fir.type<_QMfarTidle>>
  %1 = fir.embox %boxed : (!fir.ref<!fir.type<_QMfarTboxedK8>>) -> !fir.box<!fir.type<_QMfarTboxedK8>>
  fir.select_type %any : !fir.class<none> [#fir.type_is<!fir.type<_QMfarTmatched{n : i32}>>, ^bb1, unit, ^bb1]
^bb1:
  return
}

func.func @offload(%variable: !fir.ref<!fir.type<_QMfarToffloaded{n : i32}>>) {
  acc.serial {
    %0 = fir.load %variable : !fir.ref<!fir.type<_QMfarToffloaded>>
    acc.yield
  }
  return
}
