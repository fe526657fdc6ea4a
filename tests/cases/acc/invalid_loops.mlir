// RUN: --split-input-file -o /dev/null
func.func @f() {
  acc.loop {} attributes {seq = [#acc.device_type<none>]}
  return
}

// -----
func.func @f(%n: i32) {
  acc.loop control(%j : i32) = (%n : i32) to (%n : i32) step (%n : i32) { acc.yield } attributes {independent = [#acc.device_type<host>]}
  return
}

// -----
func.func @f(%n: i32) {
  acc.loop control(%j : i32) = (%n : i32) to (%n : i32) step (%n : i32) { acc.yield } attributes {auto_ = [#acc.device_type<none>], seq = [#acc.device_type<none>]}
  return
}

// -----
func.func @f(%n: i32) {
  acc.loop vector(%n : i32) control(%j : i32) = (%n : i32) to (%n : i32) step (%n : i32) { acc.yield } attributes {seq = [#acc.device_type<none>]}
  return
}

// -----
func.func @f(%n: i32) {
  acc.loop worker(%n : i32, %n : i32) control(%j : i32) = (%n : i32) to (%n : i32) step (%n : i32) { acc.yield } attributes {independent = [#acc.device_type<none>]}
  return
}

// -----
func.func @f(%n: i32) {
  acc.loop control(%j : i32) = (%n : i32) to (%n : i32) step (%n : i32) { acc.yield } attributes {collapse = [2], seq = [#acc.device_type<none>]}
  return
}

// -----
func.func @f(%n: i32) {
  acc.loop control(%j : i32) = (%n : i32) to (%n : i32) step (%n : i32) { acc.yield } attributes {inclusiveUpperbound = array<i1: true, true>, seq = [#acc.device_type<none>]}
  return
}

// -----
func.func @f(%n: i32) {
  acc.loop control(%j : i32) = (%n : i32) to (%n : i32) step (%n : i32) { acc.yield } attributes {seq = [#acc.device_type<none>], unstructured}
  return
}

// -----
func.func @f(%n: i32) {
  acc.loop control(%j : i32) = (%n : i32) to (%n : i32) step (%n : i32) { acc.yield %n : i32 } attributes {independent = [#acc.device_type<none>]}
  return
}

// -----
func.func @f(%n: i32) {
  acc.loop gang({width=%n : i32}) control(%j : i32) = (%n : i32) to (%n : i32) step (%n : i32) { acc.yield } attributes {independent = [#acc.device_type<none>]}
  return
}

// -----
func.func @f(%n: i32) {
  acc.loop control(%j : i32, %k : i32) = (%n : i32) to (%n : i32) step (%n : i32) { acc.yield }
  return
}

// -----
func.func @f() {
  acc.loop { acc.yield } attributes {seq = [#acc.device_type<none>]}
  return
}

// -----
func.func @f(%i: index) {
  acc.loop {
    fir.do_loop %j = %i to %i step %i {}
    fir.do_loop %j = %i to %i step %i {}
    acc.yield
  } attributes {collapse = [2], collapseDeviceType = [#acc.device_type<none>], seq = [#acc.device_type<none>]}
  return
}
