// RUN:
!u8i = !cir.int<u, 8>
!s32i = !cir.int<s, 32>
!rec_Shape = !cir.record<class "Shape" {!cir.vptr}>
!rec_Disc = !cir.record<class "Disc" {!rec_Shape, !s32i}>
cir.func private @finish(!cir.ptr<!rec_Disc>)
cir.func @classes(%disc: !cir.ptr<!rec_Disc>, %all: !cir.ptr<!cir.array<!rec_Disc x 2>>, %field: !cir.data_member<!s32i in !rec_Disc>) {
  %shape = cir.base_class_addr %disc : !cir.ptr<!rec_Disc> nonnull [0] -> !cir.ptr<!rec_Shape>
  %again = cir.derived_class_addr %shape : !cir.ptr<!rec_Shape> [0] -> !cir.ptr<!rec_Disc>
  %table = cir.vtable.address_point(@_ZTV4Disc, address_point = <index = 0, offset = 2>) : !cir.vptr
  %slot = cir.vtable.get_vptr %shape : !cir.ptr<!rec_Shape> -> !cir.ptr<!cir.vptr>
  cir.store %table, %slot : !cir.vptr, !cir.ptr<!cir.vptr>
  %method = cir.vtable.get_virtual_fn_addr %table[1] : !cir.vptr -> !cir.ptr<!cir.ptr<!cir.func<()>>>
  %tables = cir.vtt.address_point @_ZTT4Disc, offset = 1 -> !cir.ptr<!cir.ptr<!cir.void>>
  %radius = cir.get_runtime_member %disc[%field : !cir.data_member<!s32i in !rec_Disc>] : !cir.ptr<!rec_Disc> -> !cir.ptr<!s32i>
  cir.array.dtor %all : !cir.ptr<!cir.array<!rec_Disc x 2>> {
  ^bb0(%one: !cir.ptr<!rec_Disc>):
    cir.call @finish(%one) : (!cir.ptr<!rec_Disc>) -> ()
    cir.yield
  }
  cir.try {
    %thrown = cir.alloc.exception 4 -> !cir.ptr<!s32i>
    cir.throw %thrown : !cir.ptr<!s32i>, @_ZTIi
    cir.unreachable
  } catch [type #cir.global_view<@_ZTIi> : !cir.ptr<!u8i>] {
    %caught = cir.catch_param : !cir.ptr<!s32i>
    cir.yield
  } unwind {
    cir.resume
  }
  cir.try {
    cir.yield
  } catch all {
    cir.yield
  }
  cir.return
}
