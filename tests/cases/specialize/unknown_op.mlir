// RUN: --acc-if-clause-lowering
// Nothing tells what an unknown `acc` op does on the host, so its construct stays whole.
func.func @kept(%c: i1) {
  acc.parallel if(%c) {
    "acc.newer_op"() : () -> ()
    acc.yield
  }
  return
}
