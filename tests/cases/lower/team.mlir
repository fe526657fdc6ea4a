// RUN: --acc-schedule-loops --acc-relax-reductions --acc-fork-loops --acc-inline-recipes --acc-lower-loops --acc-lower-constructs --acc-finish-lowering
acc.reduction.recipe @sum : !fir.ref<f32> reduction_operator <add> init {
^bb0(%original: !fir.ref<f32>):
  %zero = arith.constant 0.0 : f32
  %copy = fir.alloca f32
  fir.store %zero to %copy : !fir.ref<f32>
  acc.yield %copy : !fir.ref<f32>
} combiner {
^bb0(%total: !fir.ref<f32>, %part: !fir.ref<f32>):
  %0 = fir.load %total : !fir.ref<f32>
  %1 = fir.load %part : !fir.ref<f32>
  %2 = arith.addf %0, %1 : f32
  fir.store %2 to %total : !fir.ref<f32>
  acc.yield %total : !fir.ref<f32>
}

func.func @collapsed_sum(%total: !fir.ref<f32>, %term: f32, %n: i32, %offload: i1) {
  %one = arith.constant 1 : i32
  acc.parallel num_gangs({%n : i32}) if(%offload) {
    %part = acc.reduction varPtr(%total : !fir.ref<f32>) recipe(@sum) -> !fir.ref<f32>
    acc.loop gang reduction(%part : !fir.ref<f32>) control(%j : i32, %i : i32) = (%one, %one : i32, i32) to (%n, %n : i32, i32) step (%one, %one : i32, i32) {
      %0 = fir.load %part : !fir.ref<f32>
      %1 = arith.addf %0, %term : f32
      fir.store %1 to %part : !fir.ref<f32>
      acc.yield
    } attributes {inclusiveUpperbound = array<i1: true, true>, independent = [#acc.device_type<none>]}
    acc.yield
  }
  return
}
