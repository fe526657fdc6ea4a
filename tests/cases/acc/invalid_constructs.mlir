// RUN: --split-input-file -o /dev/null
func.func @f(%x: !fir.ref<f32>) {
  acc.parallel dataOperands(%x : !fir.ref<f32>) {}
  return
}

// -----
func.func @f(%x: !fir.ref<f32>) {
  %0 = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  acc.serial private(%0 : !fir.ref<f32>) {}
  return
}

// -----
acc.private.recipe @own : !fir.ref<f32> init {
^bb0(%x: !fir.ref<f32>):
  acc.yield %x : !fir.ref<f32>
}
func.func @f(%x: !fir.ref<f32>) {
  %0 = acc.private varPtr(%x : !fir.ref<f32>) recipe(@own) -> !fir.ref<f32>
  acc.parallel private(%0, %0 : !fir.ref<f32>, !fir.ref<f32>) {}
  return
}

// -----
func.func @f(%n: i32) {
  acc.kernels num_gangs({%n : i32, %n : i32, %n : i32, %n : i32}) {}
  return
}

// -----
func.func @f() {
  acc.parallel {} attributes {numGangsDeviceType = [#acc.device_type<none>]}
  return
}

// -----
func.func @f(%n: i32) {
  acc.serial async(%n : i32) {} attributes {asyncOnly = [#acc.device_type<none>]}
  return
}

// -----
func.func @f(%n: i32) {
  acc.parallel { acc.yield %n : i32 }
  return
}

// -----
func.func @f() {
  acc.kernels { acc.yield }
  return
}

// -----
func.func @f() {
  acc.data async {}
  return
}

// -----
func.func @f(%x: !fir.ref<f32>) {
  %0 = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  acc.host_data dataOperands(%0 : !fir.ref<f32>) {}
  return
}

// -----
func.func @f() {
  acc.enter_data async
  return
}

// -----
func.func @f(%x: !fir.ref<f32>, %n: i32) {
  %0 = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  acc.exit_data wait(%n : i32) dataOperands(%0 : !fir.ref<f32>) attributes {wait}
  return
}

// -----
func.func @f(%x: !fir.ref<f32>) {
  %0 = acc.copyin varPtr(%x : !fir.ref<f32>) -> !fir.ref<f32>
  acc.update dataOperands(%0 : !fir.ref<f32>)
  return
}

// -----
func.func @f(%n: i32) {
  acc.wait wait_devnum(%n : i32)
  return
}

// -----
func.func @f() {
  acc.serial {
    acc.shutdown
    acc.yield
  }
  return
}

// -----
func.func @f() {
  acc.set
  return
}

// -----
func.func @f() {
  acc.declare_exit
  return
}

// -----
acc.routine @r func(@f) worker seq([#acc.device_type<host>])

// -----
func.func @f(%x: !fir.ref<f32>) {
  acc.atomic.read %x = %x : !fir.ref<f32>, !fir.ref<f32>, f32
  return
}

// -----
func.func @f(%x: !fir.ref<f32>, %n: i32) {
  acc.atomic.write %x = %n : !fir.ref<f32>, i32
  return
}

// -----
func.func @f(%y: !fir.ref<i32>) {
  acc.atomic.update %y : !fir.ref<i32> {
  ^bb0(%old: i32):
    acc.yield
  }
  return
}

// -----
func.func @f(%y: !fir.ref<i32>, %n: i32) {
  acc.atomic.capture {
    acc.atomic.write %y = %n : !fir.ref<i32>, i32
    acc.atomic.write %y = %n : !fir.ref<i32>, i32
  }
  return
}

// -----
func.func @f(%x: !fir.ref<f32>, %y: !fir.ref<i32>, %n: i32) {
  acc.atomic.capture {
    acc.atomic.read %y = %x : !fir.ref<i32>, !fir.ref<f32>, f32
    acc.atomic.write %y = %n : !fir.ref<i32>, i32
  }
  return
}

// -----

func.func @empty_group(%n: i32) {
  "acc.parallel"(%n) <{numGangsDeviceType = [#acc.device_type<none>, #acc.device_type<nvidia>], numGangsSegments = array<i32: 0, 1>,
      operandSegmentSizes = array<i32: 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    acc.yield
  }) : (i32) -> ()
  return
}
