// RUN: --acc-schedule-loops --acc-finish-lowering --split-input-file --verify-diagnostics
func.func @left_over() {
  // expected-error @below {{'acc.wait' op cannot be lowered}}
  acc.wait
  return
}

// -----

func.func @uncounted(%n: i32) {
  acc.parallel {
    acc.loop gang control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    // expected-error @below {{cannot be shared among gangs}}
    acc.loop gang {
      acc.yield
    } attributes {independent = [#acc.device_type<none>], unstructured}
    acc.yield
  }
  return
}
