// RUN:
// REFERENCE: mlir-opt-22
func.func @loops(%n: index, %k: i32, %x: f32, %c: i1, %t: tensor<?xf32>) {
  scf.for %i = %n to %n step %n {
  } {note}
  %0:2 = scf.for unsigned %i = %k to %k step %k iter_args(%a = %x, %b = %c) -> (f32, i1) : i32 {
    scf.yield %a, %b : f32, i1
  }
  scf.if %c {
  } else {
  } {note}
  %1 = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %x : f32
  }
  %2 = scf.while (%a = %x) : (f32) -> i32 {
    scf.condition(%c) %k : i32
  } do {
  ^bb0(%b: i32):
    scf.yield %x : f32
  } attributes {note}
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield
  }
  %3 = scf.execute_region -> i32 no_inline {
    cf.br ^bb1
  ^bb1:
    scf.yield %k : i32
  } {note}
  scf.index_switch %n
  default {
  }
  %4 = scf.index_switch %n {note} -> i32
  case 2 {
    scf.yield %k : i32
  }
  case -5 {
    scf.yield %k : i32
  }
  default {
    scf.yield %k : i32
  }
  scf.index_switch %n
  case 1 {
    scf.yield
  }
  default {
  }
  scf.parallel (%i) = (%n) to (%n) step (%n) {
  }
  %5:2 = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%x, %k) -> (f32, i32) {
    scf.reduce(%x, %k : f32, i32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }, {
    ^bb0(%a: i32, %b: i32):
      scf.reduce.return %b : i32
    }
  } {note}
  scf.forall (%i, %j) in (%n, 4) {
  } {note}
  %6 = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%o = %t) -> (tensor<?xf32>) {
    scf.forall.in_parallel {
    }
  }
  cf.switch %k : i32, [
    default: ^bb1(%k : i32),
    -1: ^bb2,
    7: ^bb1(%k : i32)
  ] {note}
^bb1(%z: i32):
  cf.switch %k : i32, [
    default: ^bb2
  ]
^bb2:
  return
}
