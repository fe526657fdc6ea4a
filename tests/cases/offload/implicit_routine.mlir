// RUN: --acc-implicit-routine
// REFERENCE: mlir-opt-22
// Calls are followed through recursion, but not into a routine that `bind` replaces, nor to LLVM's intrinsics.
func.func @even() {
  call @odd() : () -> ()
  return
}
func.func @odd() {
  call @even() : () -> ()
  return
}
func.func private @behind_bind()
func.func private @behind_explicit()
func.func private @host_only()
func.func private @llvm.trap()
acc.routine @bound_routine func(@bound) bind("on_device") seq
func.func @bound() attributes {acc.routine_info = #acc.routine_info<[@bound_routine]>} {
  call @behind_bind() : () -> ()
  return
}
acc.routine @explicit_routine func(@explicit) seq
func.func @explicit() attributes {acc.routine_info = #acc.routine_info<[@explicit_routine]>} {
  call @behind_explicit() : () -> ()
  return
}
func.func @main() {
  call @host_only() : () -> ()
  acc.parallel {
    func.call @odd() : () -> ()
    func.call @bound() : () -> ()
    func.call @llvm.trap() : () -> ()
    acc.yield
  }
  return
}
