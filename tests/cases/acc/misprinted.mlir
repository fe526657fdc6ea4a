// RUN: --allow-unregistered-dialect
// LLVM prints all of these, and then refuses them or loses a part.
acc.routine @on_host func(@clauses) gang([#acc.device_type<host>])
func.func @clauses(%n: i32) {
  acc.kernels wait([#acc.device_type<radeon>]) async([#acc.device_type<host>]) {
    acc.loop worker([#acc.device_type<host>], %n : i32) gang({num=%n : i32}, {dim=%n : i32} [#acc.device_type<nvidia>])
        control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.terminator
  }
  return
}

// A type of an unknown dialect may be a pointer or a variable.
func.func @foreign(%pointer: !toy.ptr<f32>, %value: !toy.array) {
  %0 = acc.copyin varPtr(%pointer : !toy.ptr<f32>) varType(f32) -> !toy.ptr<f32>
  %1 = acc.copyin var(%value : !toy.array) -> !toy.array
  acc.delete accPtr(%0 : !toy.ptr<f32>)
  acc.delete accVar(%1 : !toy.array)
  return
}
