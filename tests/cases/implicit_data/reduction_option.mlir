// RUN: --acc-implicit-data=enable-implicit-reduction-copy=false
acc.reduction.recipe @sum : memref<i32> reduction_operator <add> init {
^bb0(%original: memref<i32>):
  acc.yield %original : memref<i32>
} combiner {
^bb0(%total: memref<i32>, %partial: memref<i32>):
  acc.yield %total : memref<i32>
}

func.func @reduced(%total: memref<i32>, %i: index) {
  acc.parallel {
    %0 = acc.reduction varPtr(%total : memref<i32>) recipe(@sum) -> memref<i32>
    acc.loop reduction(%0 : memref<i32>) control(%j : index) = (%i : index) to (%i : index) step (%i : index) {
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  return
}
