// RUN: --acc-if-clause-lowering
// clang's `init` yields nothing. The host's copies are still constructed, filled and destroyed by the recipes.
!s32i = !cir.int<s, 32>
!u64i = !cir.int<u, 64>
!int = !cir.ptr<!s32i>
!rec_Buffer = !cir.record<class "Buffer" {!int}>
!buffer = !cir.ptr<!rec_Buffer>
cir.func private @clone(!buffer, !buffer)
cir.func private @drop(!buffer)
cir.func private @work(!buffer, !cir.ptr<!int>)
acc.firstprivate.recipe @firstprivatization__ZTS6Buffer : !buffer init {
^bb0(%original: !buffer):
  %0 = cir.alloca !rec_Buffer, !buffer, ["openacc.firstprivate.init"] {alignment = 8 : i64}
  acc.yield
} copy {
^bb0(%original: !buffer, %copy: !buffer):
  cir.call @clone(%copy, %original) : (!buffer, !buffer) -> ()
  acc.yield
} destroy {
^bb0(%original: !buffer, %copy: !buffer):
  cir.call @drop(%copy) nothrow : (!buffer) -> ()
  acc.yield
}
acc.private.recipe @privatization__Bcnt1__ZTSPi : !cir.ptr<!int> init {
^bb0(%original: !cir.ptr<!int>, %bounds: !acc.data_bounds_ty):
  %pointer = cir.alloca !int, !cir.ptr<!int>, ["openacc.private.init"] {alignment = 8 : i64}
  %end = acc.get_upperbound %bounds : (!acc.data_bounds_ty) -> index
  %count = builtin.unrealized_conversion_cast %end : index to !u64i
  %elements = cir.alloca !s32i, !int, %count : !u64i, ["openacc.init.bounds"] {alignment = 4 : i64}
  cir.store %elements, %pointer : !int, !cir.ptr<!int>
  acc.yield
}
// This one takes the ends of its section as `index` values, and its `destroy` takes the copy alone.
acc.private.recipe @by_ends : !buffer init {
^bb0(%original: !buffer, %first: index, %last: index, %stride: index):
  %0 = cir.alloca !rec_Buffer, !buffer, ["copy"] {alignment = 8 : i64}
  acc.yield %0 : !buffer
} destroy {
^bb0(%copy: !buffer):
  cir.call @drop(%copy) : (!buffer) -> ()
  acc.yield
}
cir.func @split(%c: i1, %n: si32, %b: !buffer, %other: !buffer, %p: !cir.ptr<!int>) {
  %section = acc.bounds extent(%n : si32)
  %pb = acc.firstprivate varPtr(%b : !buffer) recipe(@firstprivatization__ZTS6Buffer) -> !buffer {name = "b"}
  %pp = acc.private varPtr(%p : !cir.ptr<!int>) bounds(%section) recipe(@privatization__Bcnt1__ZTSPi) -> !cir.ptr<!int> {name = "p[:n]"}
  %po = acc.private varPtr(%other : !buffer) bounds(%section) recipe(@by_ends) -> !buffer {name = "other[:n]"}
  acc.serial firstprivate(%pb : !buffer) private(%pp, %po : !cir.ptr<!int>, !buffer) if(%c) {
    cir.call @work(%b, %p) : (!buffer, !cir.ptr<!int>) -> ()
    cir.call @work(%other, %p) : (!buffer, !cir.ptr<!int>) -> ()
    acc.yield
  }
  cir.return
}
