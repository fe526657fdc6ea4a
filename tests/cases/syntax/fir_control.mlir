// RUN:
// REFERENCE: fir-opt-22
func.func @structured(%n: index, %c: i1, %x: f32, %p: !fir.ref<i32>) {
  fir.do_loop %i = %n to %n step %n unordered {
  }
  %0 = fir.do_loop %i = %n to %n step %n -> index {
    fir.result %i : index
  }
  %1 = fir.do_loop %i = %n to %n step %n iter_args(%a = %x) -> (f32) attributes {extra} {
    fir.result %a : f32
  }
  %2:2 = fir.do_loop %i = %n to %n step %n iter_args(%a = %x) -> (index, f32) {
    fir.result %i, %a : index, f32
  }
  fir.do_loop %i = %n to %n step %n unordered reduce(#fir.reduce_attr<add> -> %p : !fir.ref<i32>, #fir.reduce_attr<max> -> %p : !fir.ref<i32>) {
  }
  fir.if %c {
  }
  fir.if %c weights([1, 9]) {
  } else {
  } {extra}
  %3 = fir.if %c -> f32 {
    fir.result %x : f32
  } else {
    fir.result %x : f32
  }
  %4 = fir.iterate_while (%i = %n to %n step %n) and (%go = %c) {
    fir.result %go : i1
  }
  %5:2 = fir.iterate_while (%i = %n to %n step %n) and (%go = %c) -> (index, i1) {
    fir.result %i, %go : index, i1
  }
  %6:2 = fir.iterate_while (%i = %n to %n step %n) and (%go = %c) iter_args(%a = %x) -> (f32) {
    fir.result %go, %a : i1, f32
  }
  %7:3 = fir.iterate_while (%i = %n to %n step %n) and (%go = %c) iter_args(%a = %x) -> (index, i1, f32) attributes {extra} {
    fir.result %i, %go, %a : index, i1, f32
  }
  fir.do_concurrent {
    fir.do_concurrent.loop (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
    } {extra}
  }
  fir.do_concurrent {
    fir.do_concurrent.loop (%i) = (%n) to (%n) step (%n) local(@l %p -> %a, @m %p -> %b : !fir.ref<i32>, !fir.ref<i32>) reduce(byref @r #fir.reduce_attr<add> %p -> %r, @s #fir.reduce_attr<max> %p -> %s : !fir.ref<i32>, !fir.ref<i32>) {
      %8 = fir.load %s : !fir.ref<i32>
    }
  }
  fir.do_concurrent {
    fir.do_concurrent.loop (%i) = (%n) to (%n) step (%n) reduce(@s #fir.reduce_attr<max> %p -> %s : !fir.ref<i32>) {
    }
  }
  return
}
func.func @switches(%i: i32, %r: i8, %o: !fir.class<none>, %x: f32) {
  fir.select %i : i32 [1, ^bb1(%i, %x : i32, f32), -2, ^bb2, unit, ^bb3(%i : i32)]
^bb1(%a: i32, %b: f32):
  fir.select_rank %r : i8 [0, ^bb2, unit, ^bb3(%a : i32)]
^bb2:
  fir.select_case %i : i32 [#fir.point, %i, ^bb3(%i : i32), #fir.interval, %i, %i, ^bb4, #fir.lower, %i, ^bb4, #fir.upper, %i, ^bb4, unit, ^bb3(%i : i32)]
^bb3(%c: i32):
  fir.select_type %o : !fir.class<none> [#fir.type_is<i32>, ^bb4, #fir.class_is<!fir.type<t{a : i32}>>, ^bb3(%c : i32), unit, ^bb4]
^bb4:
  fir.unreachable
}
