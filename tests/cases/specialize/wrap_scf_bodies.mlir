// RUN: --flang-wrap-scf-bodies --flang-wrap-scf-bodies
// Only the body that holds FIR itself is wrapped, and only once.
func.func @count(%n: index, %which: i1, %x: !fir.ref<index>) {
  scf.if %which {
    %last = scf.for %i = %n to %n step %n iter_args(%previous = %n) -> index {
      fir.if %which {
        fir.store %previous to %x : !fir.ref<index>
      }
      scf.yield %i : index
    }
  }
  return
}
