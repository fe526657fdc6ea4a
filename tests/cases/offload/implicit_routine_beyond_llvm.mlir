// RUN: --split-input-file --acc-implicit-routine=device-type=nvidia
// A name that is taken is skipped, a function whose address is taken counts, and the `bind` for the device type applies.
func.func private @pointed_to()
func.func private @not_reached()
acc.routine @acc_routine_1 func(@bound) bind("fast" [#acc.device_type<nvidia>]) seq
func.func @bound() {
  call @not_reached() : () -> ()
  return
}
func.func @main() {
  acc.kernels {
    %address = fir.address_of(@pointed_to) : () -> ()
    func.call @bound() : () -> ()
    acc.terminator
  }
  return
}
// -----
acc.routine @dangling func(@nowhere) seq
