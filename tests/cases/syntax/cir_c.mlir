// RUN:
// The ops of ordinary C, and its built-in functions.
!s32i = !cir.int<s, 32>
!u8i = !cir.int<u, 8>
!u32i = !cir.int<u, 32>
!s64i = !cir.int<s, 64>
!u64i = !cir.int<u, 64>
!void = !cir.void
!rec_Pair = !cir.record<struct "Pair" {!s32i, !cir.double}>
!v4 = !cir.vector<4 x !s32i>
#bfi_mode = #cir.bitfield_info<name = "mode", storage_type = !u8i, size = 3, offset = 2, is_signed = false>
#false = #cir.bool<false> : !cir.bool
cir.func @choices(%a: !s32i, %b: !s32i, %c: !cir.bool) -> !s32i {
  %both = cir.ternary(%c, true {
    %0 = cir.cast int_to_bool %b : !s32i -> !cir.bool
    cir.yield %0 : !cir.bool
  }, false {
    %0 = cir.const #false
    cir.yield %0 : !cir.bool
  }) : (!cir.bool) -> !cir.bool
  cir.ternary(%both, true { cir.yield }, false { cir.yield }) : (!cir.bool) -> ()
  %either = cir.select if %c then %a else %b : (!cir.bool, !s32i, !s32i) -> !s32i
  cir.switch (%either : !s32i) all_enum_cases_covered {
    cir.case(equal, [#cir.int<1> : !s32i]) {
      cir.yield
    }
    cir.case(range, [#cir.int<3> : !s32i, #cir.int<9> : !s32i]) {
      cir.break
    }
    cir.case(default, []) {
      cir.goto "out"
    }
    cir.yield
  }
  cir.if %c {
    cir.trap
  }
  cir.br ^bb1
^bb1:
  cir.label "out"
  cir.return %a : !s32i
}
cir.func @memory(%n: !u64i, %p: !cir.ptr<!s32i>, %bits: !cir.ptr<!u8i>, %pair: !rec_Pair, %raw: !cir.ptr<!void>, %v: !u32i) {
  %mark = cir.stacksave : !cir.ptr<!u8i>
  %row = cir.alloca !s32i, !cir.ptr<!s32i>, %n : !u64i, ["row"] {alignment = 16 : i64}
  %gap = cir.ptr_diff %row, %p : !cir.ptr<!s32i> -> !s64i
  %mode = cir.get_bitfield align(4) (#bfi_mode, %bits : !cir.ptr<!u8i>) -> !u32i
  %kept = cir.set_bitfield(#bfi_mode, %bits : !cir.ptr<!u8i>, %v : !u32i) {is_volatile} -> !u32i
  %first = cir.extract_member %pair[0] : !rec_Pair -> !s32i
  %null = cir.const #cir.ptr<null> : !cir.ptr<!void>
  cir.libc.memcpy %n bytes from %raw to %null : !u64i, !cir.ptr<!void> -> !cir.ptr<!void>
  cir.prefetch write locality(1) %raw : !cir.ptr<!void>
  %room = cir.objsize max nullunknown %raw : !cir.ptr<!void> -> !u64i
  %same = cir.assume_aligned %raw alignment 32[offset %n : !u64i] : !cir.ptr<!void>
  cir.assume_separate_storage %raw, %same : !cir.ptr<!void>
  %old = cir.atomic.fetch add seq_cst fetch_first %p, %first : (!cir.ptr<!s32i>, !s32i) -> !s32i
  %last = cir.atomic.xchg relaxed volatile %p, %old : (!cir.ptr<!s32i>, !s32i) -> !s32i
  %back = cir.return_address(%v)
  %frame = cir.frame_address(%v) : !cir.ptr<!u8i>
  cir.va_start %raw %first : !cir.ptr<!void>, !s32i
  %next = cir.va_arg %raw : (!cir.ptr<!void>) -> !cir.double
  cir.va_copy %raw to %same : !cir.ptr<!void>, !cir.ptr<!void>
  cir.va_end %raw : !cir.ptr<!void>
  cir.stackrestore %mark : !cir.ptr<!u8i>
  cir.return
}
cir.func @numbers(%i: !u32i, %by: !s32i, %x: !cir.double, %z: !cir.ptr<!cir.complex<!cir.double>>, %l: !s64i) {
  %0 = cir.shift(left, %i : !u32i, %by : !s32i) -> !u32i
  %1 = cir.shift(right, %0 : !u32i, %by : !s32i) -> !u32i
  %2, %over = cir.binop.overflow(mul, %0, %1) : !u32i, (!s32i, !cir.bool)
  cir.assume %over : !cir.bool
  %3 = cir.clz %1 poison_zero : !u32i
  %4 = cir.popcount %3 : !u32i
  %5 = cir.rotate right %4, %3 : !u32i
  %6 = cir.expect(%l, %l, 2.500000e-01) : !s64i
  %7 = cir.is_constant %6 : !s64i -> !cir.bool
  %root = cir.sqrt %x : !cir.double
  %size = cir.fabs %root : !cir.double
  %odd = cir.is_fp_class %size, fcNan : (!cir.double) -> !cir.bool
  %c = cir.complex.create %x, %root : !cir.double -> !cir.complex<!cir.double>
  %d = cir.complex.add %c, %c : !cir.complex<!cir.double>
  %e = cir.complex.div %c, %d range(improved) : !cir.complex<!cir.double>
  %re = cir.complex.real %e : !cir.complex<!cir.double> -> !cir.double
  %im = cir.complex.imag_ptr %z : !cir.ptr<!cir.complex<!cir.double>> -> !cir.ptr<!cir.double>
  %a = cir.vec.create(%by, %by, %2, %2 : !s32i, !s32i, !s32i, !s32i) : !v4
  %b = cir.vec.splat %by : !s32i, !v4
  %one = cir.vec.extract %a[%i : !u32i] : !v4
  %set = cir.vec.insert %one, %b[%i : !u32i] : !v4
  %less = cir.vec.cmp(lt, %a, %set) : !v4, !v4
  %mix = cir.vec.ternary(%less, %a, %b) : !v4, !v4
  %two = cir.vec.shuffle(%a, %mix : !v4) [#cir.int<7> : !s64i, #cir.int<0> : !s64i] : !cir.vector<2 x !s32i>
  %any = cir.vec.shuffle.dynamic %a : !v4, %b : !v4
  cir.return
}
