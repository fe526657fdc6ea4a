// RUN: --acc-relax-reductions --acc-data-to-runtime=mode=discrete --split-input-file
// Unreachable code may define a value by itself, and following it must end.

acc.reduction.recipe @sum : !fir.ref<f32> reduction_operator <add> init {
^bb0(%original: !fir.ref<f32>):
  acc.yield %original : !fir.ref<f32>
} combiner {
^bb0(%original: !fir.ref<f32>, %copy: !fir.ref<f32>):
  acc.yield %original : !fir.ref<f32>
}
func.func private @_QPaccolade_attach(!fir.box<none>)

func.func @f(%one: i32, %total: !fir.ref<f32>) {
  %copy = acc.reduction varPtr(%total : !fir.ref<f32>) recipe(@sum) -> !fir.ref<f32>
  acc.loop reduction(%copy : !fir.ref<f32>) control(%i : i32) = (%one : i32) to (%one : i32) step (%one : i32) {
    acc.yield
  ^dead:
    %address = fir.convert %address : (!fir.ref<f32>) -> !fir.ref<f32>
    %other = fir.load %address : !fir.ref<f32>
    %old = fir.load %copy : !fir.ref<f32>
    %sum = arith.addf %old, %sum : f32
    %pointer = fir.convert %pointer : (!fir.box<none>) -> !fir.box<none>
    fir.call @_QPaccolade_attach(%pointer) : (!fir.box<none>) -> ()
    acc.yield
  } attributes {independent = [#acc.device_type<none>]}
  return
}

// -----

!array = !fir.ref<!fir.array<?xf32>>

func.func @g() {
  return
^dead:
  %array = fir.convert %array : (!array) -> !array
  %device = acc.copyin varPtr(%array : !array) -> !array {name = "a", structured = false}
  acc.enter_data dataOperands(%device : !array)
  return
}
