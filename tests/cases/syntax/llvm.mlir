// RUN:
// REFERENCE: mlir-opt-22
#group = #llvm.access_group<id = distinct[0]<>>
#hints = #llvm.loop_annotation<unroll = <count = 4, disable = false>, vectorize = <disable = false, width = 8 : i32>, mustProgress = true, parallelAccesses = #group>
#root = #llvm.tbaa_root<id = "tree">
#real = #llvm.tbaa_type_desc<id = "real", members = {<#root, 0>}>
#tag = #llvm.tbaa_tag<base_type = #real, access_type = #real, offset = 0>
#domain = #llvm.alias_scope_domain<id = distinct[1]<>, description = "all">
#scope = #llvm.alias_scope<id = distinct[2]<>, domain = #domain>
llvm.comdat @shared {
  llvm.comdat_selector @once any
}
llvm.linker_options ["-lm", "-ldl"]
llvm.mlir.global internal constant @greeting("hi\00")
llvm.mlir.global @counter(7 : i32) {alignment = 4} : i32
llvm.mlir.global linkonce_odr hidden thread_local unnamed_addr @once() comdat(@shared::@once) {dso_local, section = ".x"} : !llvm.struct<"node", (ptr, array<2 x f32>)> {
  %0 = llvm.mlir.zero : !llvm.struct<"node", (ptr, array<2 x f32>)>
  llvm.return %0 : !llvm.struct<"node", (ptr, array<2 x f32>)>
}
llvm.mlir.global_ctors ctors = [@start], priorities = [101 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@start], priorities = [101 : i32], data = [#llvm.zero]
llvm.func @start() {
  llvm.return
}
llvm.func @print(!llvm.ptr {llvm.nocapture}, ...) -> (i32 {llvm.noundef})
llvm.func @any(...)
llvm.func @types(!llvm.ptr<3>, !llvm.struct<packed (i8, vector<2xf32>)>, !llvm.struct<"hidden", opaque>, !llvm.struct<()>) attributes {sym_visibility = "private"}
llvm.func internal hidden local_unnamed_addr fastcc @fast(%x: i32) -> i32 vscale_range(1, 2) comdat(@shared::@once) attributes {frame_pointer = #llvm.framePointerKind<"non-leaf">, no_inline, target_features = #llvm.target_features<["+avx"]>, memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>} {
  llvm.return %x : i32
}
llvm.func @compute(%i: i32, %x: f32, %p: !llvm.ptr, %v: vector<4xf32>) {
  %0 = llvm.add %i, %i overflow<nsw, nuw> : i32
  %1 = llvm.sub %0, %i : i32
  %2 = llvm.sdiv exact %1, %i : i32
  %3 = llvm.or disjoint %2, %i : i32
  %4 = llvm.fmul %x, %x {fastmathFlags = #llvm.fastmath<contract, nnan>} : f32
  %5 = llvm.fneg %4 : f32
  %6 = llvm.icmp "slt" %i, %3 : i32
  %7 = llvm.fcmp "olt" %v, %v : vector<4xf32>
  %8 = llvm.select %6, %x, %5 : i1, f32
  %9 = llvm.trunc %i overflow<nsw> : i32 to i8
  %10 = llvm.zext nneg %9 : i8 to i64
  %11 = llvm.inttoptr %10 : i64 to !llvm.ptr
  %12 = llvm.alloca %i x !llvm.array<4 x i8> {alignment = 16} : (i32) -> !llvm.ptr
  %13 = llvm.getelementptr inbounds|nuw %12[%i, 2] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<4 x i8>
  %g = llvm.getelementptr %12[-1] : (!llvm.ptr) -> !llvm.ptr, i8
  %14 = llvm.load volatile %p atomic syncscope("one") acquire {alignment = 4, tbaa = [#tag], alias_scopes = [#scope]} : !llvm.ptr -> i32
  llvm.store %14, %p {access_groups = [#group]} : i32, !llvm.ptr
  %15 = llvm.atomicrmw _and %p, %i monotonic : !llvm.ptr, i32
  %16 = llvm.cmpxchg weak %p, %i, %i acq_rel monotonic : !llvm.ptr, i32
  %17 = llvm.extractvalue %16[1] : !llvm.struct<(i32, i1)>
  %18 = llvm.insertvalue %i, %16[0] : !llvm.struct<(i32, i1)>
  llvm.fence seq_cst
  %19 = llvm.extractelement %v[%i : i32] : vector<4xf32>
  %20 = llvm.insertelement %x, %v[%i : i32] : vector<4xf32>
  %21 = llvm.shufflevector %v, %v [0, 5] : vector<4xf32>
  %22 = llvm.mlir.addressof @fast : !llvm.ptr
  %23 = llvm.mlir.constant(1.5 : f32) : f32
  %24 = llvm.call fastcc tail @fast(%i) {no_unwind} : (i32 {llvm.noundef}) -> i32
  %25 = llvm.call @print(%p, %i) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.call %22(%i) : !llvm.ptr, (i32) -> ()
  %26 = llvm.call_intrinsic "llvm.round"(%x) : (f32) -> f32
  %27 = llvm.intr.smax(%i, %i) : (i32, i32) -> i32
  %28 = llvm.intr.round(%x) : (f32) -> f32
  %29 = "llvm.intr.is.fpclass"(%x) <{bit = 3 : i32}> : (f32) -> i1
  "llvm.intr.memcpy"(%p, %12, %i) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  %30 = llvm.intr.stacksave : !llvm.ptr
  llvm.intr.stackrestore %30 : !llvm.ptr
  llvm.intr.lifetime.start %12 : !llvm.ptr
  %31 = llvm.freeze %i : i32
  %32 = llvm.inline_asm has_side_effects asm_dialect = att "nop", "=r,r" %i : (i32) -> i32
  llvm.inline_asm "nop", "" : () -> ()
  llvm.intr.assume %6 : i1
  llvm.cond_br %6 weights([1, 2]), ^bb1(%i : i32), ^bb2
^bb1(%k: i32):
  llvm.br ^bb2 {loop_annotation = #hints}
^bb2:
  llvm.switch %i : i32, ^bb3 [
    1: ^bb1(%i : i32),
    -2: ^bb4
  ]
^bb3:
  llvm.switch %i : i32, ^bb4 []
^bb4:
  llvm.return
}
