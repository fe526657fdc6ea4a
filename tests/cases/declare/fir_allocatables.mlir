// RUN: --acc-lower-declare --acc-verify-pairing --acc-lower-declare
fir.global @_QMgridEfield {acc.declare = #acc.declare<dataClause = acc_create>} : !fir.box<!fir.heap<f32>> {
  %null = fir.zero_bits !fir.heap<f32>
  %unallocated = fir.embox %null : (!fir.heap<f32>) -> !fir.box<!fir.heap<f32>>
  fir.has_value %unallocated : !fir.box<!fir.heap<f32>>
}

func.func @_QPsolve() {
  %work = fir.alloca !fir.box<!fir.heap<f32>> {uniq_name = "_QFsolveEwork"}
  %device = acc.copyin varPtr(%work : !fir.ref<!fir.box<!fir.heap<f32>>>) -> !fir.ref<!fir.box<!fir.heap<f32>>> {name = "work"}
  %token = acc.declare_enter dataOperands(%device : !fir.ref<!fir.box<!fir.heap<f32>>>)
  return
}
