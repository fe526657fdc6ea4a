// RUN:
!s32i = !cir.int<s, 32>
!u64i = !cir.int<u, 64>
!rec_Node = !cir.record<struct "Node" {!cir.ptr<!cir.record<struct "Node">>, !s32i}>
!rec_Tight = !cir.record<class "ns::Tight" packed padded {!cir.int<u, 8>, !cir.double, !cir.int<s, 3>}>
!rec_Later = !cir.record<union "Later" incomplete>
!anon = !cir.record<struct {!cir.float, !cir.long_double<!cir.f80>, !cir.complex<!cir.f16>}>
#true = #cir.bool<true> : !cir.bool
module attributes {cir.lang = #cir.lang<cxx>, cir.triple = "x86_64-unknown-linux-gnu"} {
  cir.global external @count = #cir.int<-3> : !s32i {alignment = 4 : i64}
  cir.global "private" constant internal dso_local @table = #cir.const_array<[#cir.int<1> : !s32i, #cir.int<2> : !s32i]> : !cir.array<!s32i x 2>
  cir.global "private" hidden external tls_dyn @elsewhere : !cir.ptr<!rec_Later, target_address_space(1)>
  cir.global linkonce_odr comdat @half = #cir.fp<0.5> : !cir.double
  cir.global external @zeroed = #cir.zero : !anon
  cir.global external @built = ctor : !rec_Tight {
    %0 = cir.get_global @built : !cir.ptr<!rec_Tight>
    cir.call @make(%0) nothrow : (!cir.ptr<!rec_Tight>) -> ()
  } dtor {
  } {alignment = 1 : i64}
  cir.func private @make(!cir.ptr<!rec_Tight>) special_member<#cir.cxx_ctor<!rec_Tight, default>>
  cir.func private @printf(!cir.ptr<!cir.void>, ...) -> !s32i side_effect(pure) attributes {extra}
  cir.func internal private @early() global_ctor(101) {
    cir.return
  }
  cir.func no_inline dso_local @walk(%node: !cir.ptr<!rec_Node>, %f: !cir.ptr<!cir.func<(!s32i) -> !s32i>>) -> !s32i {
    %n = cir.const #cir.int<18446744073709551615> : !u64i
    %0 = cir.alloca !s32i, !cir.ptr<!s32i>, ["i", init, const] {alignment = 4 : i64}
    %1 = cir.alloca !s32i, !cir.ptr<!s32i>, %n : !u64i, ["vla"] {alignment = 16 : i64}
    %2 = cir.get_member %node[1] {name = "value"} : !cir.ptr<!rec_Node> -> !cir.ptr<!s32i>
    %3 = cir.load deref volatile align(4) atomic(seq_cst) %2 : !cir.ptr<!s32i>, !s32i
    cir.store align(4) %3, %0 : !s32i, !cir.ptr<!s32i>
    cir.copy %0 to %1 : !cir.ptr<!s32i>
    %4 = cir.call %f(%3) side_effect(const) : (!cir.ptr<!cir.func<(!s32i) -> !s32i>>, !s32i) -> !s32i
    %5 = cir.get_global @table : !cir.ptr<!cir.array<!s32i x 2>>
    %6 = cir.get_element %5[%4 : !s32i] : !cir.ptr<!cir.array<!s32i x 2>> -> !cir.ptr<!s32i>
    %7 = cir.ptr_stride %6, %4 : (!cir.ptr<!s32i>, !s32i) -> !cir.ptr<!s32i>
    %8 = cir.const #true
    %9 = "cir.shift"(%3, %4) <{isShiftleft}> : (!s32i, !s32i) -> !s32i
    %null = cir.const #cir.ptr<null> : !cir.ptr<!cir.vector<4 x !s32i>>
    cir.scope {
      cir.if %8 {
        cir.return %9 : !s32i
      } else {
      }
    }
    %10 = cir.scope {
      %sum = cir.binop(add, %3, %4) nsw : !s32i
      cir.yield %sum : !s32i
    } : !s32i
    cir.for : cond {
      %less = cir.cmp(lt, %3, %10) : !s32i, !cir.bool
      cir.condition(%less)
    } body {
      cir.do {
        cir.break
      } while {
        cir.condition(%8)
      }
      cir.while {
        %any = cir.cast int_to_bool %3 : !s32i -> !cir.bool
        cir.condition(%any)
      } do {
        cir.continue
      }
      cir.yield
    } step {
      %next = cir.unary(inc, %3) nsw : !s32i, !s32i
      cir.yield
    }
    cir.brcond %8 ^bb1(%3 : !s32i), ^bb2
  ^bb1(%result: !s32i):
    cir.return %result : !s32i
  ^bb2:
    cir.br ^bb1(%4 : !s32i)
  }
}
