// RUN: --acc-schedule-loops
!array = !fir.ref<!fir.array<100xi32>>

func.func @kernels(%arg0: !array, %arg1: !fir.ref<i32>, %shape: !fir.shape<1>, %n: i32) {
  %a:2 = hlfir.declare %arg0(%shape) {uniq_name = "_QFEa"} : (!array, !fir.shape<1>) -> (!array, !array)
  %t:2 = hlfir.declare %arg1 {uniq_name = "_QFEt"} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)
  %one = arith.constant 1 : i32
  acc.kernels {
    // Independent once `t` is private; the caller may read its last value.
    acc.loop control(%i : i32) = (%one : i32) to (%n : i32) step (%one : i32) {
      fir.store %i to %t#0 : !fir.ref<i32>
      %element = hlfir.designate %a#0 (%i) : (!array, i32) -> !fir.ref<i32>
      hlfir.assign %t#0 to %element : !fir.ref<i32>, !fir.ref<i32>
      acc.yield
    } attributes {auto_ = [#acc.device_type<none>], inclusiveUpperbound = array<i1: true>}
    // Each iteration reads what the one before it wrote.
    acc.loop control(%i : i32) = (%one : i32) to (%n : i32) step (%one : i32) {
      %next = arith.addi %i, %one : i32
      %from = hlfir.designate %a#0 (%i) : (!array, i32) -> !fir.ref<i32>
      %to = hlfir.designate %a#0 (%next) : (!array, i32) -> !fir.ref<i32>
      hlfir.assign %from to %to : !fir.ref<i32>, !fir.ref<i32>
      acc.yield
    } attributes {auto_ = [#acc.device_type<none>], inclusiveUpperbound = array<i1: true>}
    acc.terminator
  }
  return
}

func.func @parallel(%n: i32) {
  %one = arith.constant 1 : i32
  acc.parallel {
    // The gangs share only the outer loop.
    acc.loop gang control(%i : i32) = (%one : i32) to (%n : i32) step (%one : i32) {
      acc.loop vector control(%j : i32) = (%one : i32) to (%n : i32) step (%one : i32) {
        acc.yield
      } attributes {independent = [#acc.device_type<none>]}
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.parallel {
    // The clause for this device wins, which leaves no work for gangs.
    acc.loop control(%i : i32) = (%one : i32) to (%n : i32) step (%one : i32) {
      acc.yield
    } attributes {independent = [#acc.device_type<none>], seq = [#acc.device_type<multicore>]}
    acc.yield
  }
  return
}
