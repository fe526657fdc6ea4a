// RUN: --flang-repair-loops
acc.private.recipe @private : !fir.ref<i32> init {
^bb0(%original: !fir.ref<i32>):
  %copy = fir.alloca i32
  acc.yield %copy : !fir.ref<i32>
}

func.func @branches(%i: !fir.ref<i32>, %n: !fir.ref<i32>, %skip: i1) {
  acc.loop {
    %count = fir.alloca i32
    %one = arith.constant 1 : i32
    %last = fir.load %n : !fir.ref<i32>
    %0 = arith.subi %last, %one : i32
    %1 = arith.addi %0, %one : i32
    %2 = arith.divsi %1, %one : i32
    fir.store %2 to %count : !fir.ref<i32>
    fir.store %one to %i : !fir.ref<i32>
    cf.br ^header
  ^header:
    %left = fir.load %count : !fir.ref<i32>
    %zero = arith.constant 0 : i32
    %more = arith.cmpi sgt, %left, %zero : i32
    cf.cond_br %more, ^body, ^exit
  ^body:
    cf.cond_br %skip, ^latch, ^work
  ^work:
    fir.call @work(%i) : (!fir.ref<i32>) -> ()
    cf.br ^latch
  ^latch:
    %3 = fir.load %count : !fir.ref<i32>
    %4 = arith.subi %3, %one : i32
    fir.store %4 to %count : !fir.ref<i32>
    %5 = fir.load %i : !fir.ref<i32>
    %6 = arith.addi %5, %one : i32
    fir.store %6 to %i : !fir.ref<i32>
    cf.br ^header
  ^exit:
    acc.yield
  } attributes {independent = [#acc.device_type<none>], unstructured}
  return
}

func.func @forced_collapse(%i: !fir.ref<i32>, %n: i32) {
  %outer = acc.private varPtr(%i : !fir.ref<i32>) recipe(@private) -> !fir.ref<i32>
  acc.loop private(%outer : !fir.ref<i32>) control(%row : i32, %twice : i32) = (%n, %n : i32, i32) to (%n, %n : i32, i32) step (%n, %n : i32, i32) {
    fir.store %twice to %outer : !fir.ref<i32>
    %inner = acc.private varPtr(%outer : !fir.ref<i32>) recipe(@private) -> !fir.ref<i32>
    acc.loop private(%inner : !fir.ref<i32>) control(%column : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
      fir.store %column to %inner : !fir.ref<i32>
      acc.yield
    } attributes {auto_ = [#acc.device_type<none>], inclusiveUpperbound = array<i1: true>}
    acc.yield
  } attributes {collapse = [2], collapseDeviceType = [#acc.device_type<none>], inclusiveUpperbound = array<i1: true, true>, independent = [#acc.device_type<none>]}
  return
}

func.func private @work(!fir.ref<i32>)
