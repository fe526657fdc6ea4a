// RUN: --acc-loop-tiling
func.func @empty_tiles(%n: index) {
  %zero = arith.constant 0 : index
  acc.loop tile({%zero : index}) control(%i : index) = (%zero : index) to (%n : index) step (%n : index) {
    acc.yield
  } attributes {independent = [#acc.device_type<none>]}
  return
}
