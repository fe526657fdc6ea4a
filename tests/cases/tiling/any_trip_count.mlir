// RUN: --acc-loop-tiling=any-trip-count
// The last tile of a 32-bit loop may end past 2^31 - 1, so it is counted in 64 bits.
func.func private @body(i32)
func.func @f(%n: i32) {
  %c1 = arith.constant 1 : i32
  %c32 = arith.constant 32 : i32
  acc.loop tile({%c32 : i32}) control(%i : i32) = (%c1 : i32) to (%n : i32) step (%c1 : i32) {
    func.call @body(%i) : (i32) -> ()
    acc.yield
  } attributes {inclusiveUpperbound = array<i1: true>, independent = [#acc.device_type<none>]}
  return
}
