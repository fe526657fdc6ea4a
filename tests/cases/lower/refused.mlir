// RUN: --acc-schedule-loops --acc-finish-lowering --verify-diagnostics
func.func @left_over() {
  // expected-error @below {{'acc.wait' op cannot be lowered}}
  acc.wait
  return
}
