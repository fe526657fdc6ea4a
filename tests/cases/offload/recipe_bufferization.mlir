// RUN: --fir-acc-recipe-bufferization
// REFERENCE: fir-opt-22
!vector = !fir.box<!fir.array<?xf32>>
acc.firstprivate.recipe @boxed : !vector init {
^bb0(%original: !vector):
  %copy = fir.call @allocate_like(%original) : (!vector) -> !vector
  acc.yield %copy : !vector
} copy {
^bb0(%original: !vector, %copy: !vector):
  hlfir.assign %original to %copy : !vector, !vector
  acc.terminator
} destroy {
^bb0(%original: !vector, %copy: !vector):
  fir.call @use(%copy) : (!vector) -> ()
  acc.terminator
}
func.func private @allocate_like(!vector) -> !vector
func.func private @use(!vector)
func.func @main(%x: !vector) {
  %private = acc.firstprivate var(%x : !vector) recipe(@boxed) -> !vector
  acc.parallel firstprivate(%private : !vector) {
    fir.call @use(%private) : (!vector) -> ()
    acc.yield
  }
  return
}
