#here = loc("a.f90":1:2 to 3:4)
!pair = tuple<i32, !other.thing<1>>
"t.holder"() ({
^bb0(%x: !pair loc(#here)):
  %0:2 = "t.make"(%x) {a = [1, 2.5 : f16, "s\n"], b = array<i8: 1>, c = dense<[1, 2]> : tensor<2xi4>} : (!pair) -> (i1, memref<4x?xf32, strided<[?, 1]>, 2>) loc(#late)
  "t.jump"(%0#0)[^next] : (i1) -> ()
^next:
  "t.end"() <{m = affine_map<(i)[n] -> (i mod 4 + n)>}> : () -> ()
}) : () -> ()
#late = loc(callsite("f"(#here) at fused[unknown, "b":2:2]))
