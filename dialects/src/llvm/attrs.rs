//! The attributes that ops spell as keywords.

use accolade_ir_core::schema::{AttrKind, ReadAttr};
use accolade_ir_core::{keyword_attr, keyword_enum, keyword_flags};

pub(super) const NO_FAST_MATH: &str = "#llvm.fastmath<none>";
pub(super) const C_CONVENTION: &str = "#llvm.cconv<ccc>";
pub(super) const EXTERNAL: &str = "#llvm.linkage<external>";
pub(super) const NO_TAIL_CALL: &str = "#llvm.tailcallkind<none>";
/// The first case of an enumeration that is kept as an `i64`.
pub(super) const FIRST_CASE: &str = "0 : i64";

pub(super) const KEYWORDS: &[(&str, ReadAttr)] = &[
    ("cconv", |r| r.enclosed("<", ">", Convention::read)),
    ("fastmath", FastMath::read),
    ("linkage", |r| r.enclosed("<", ">", Linkage::read)),
    ("tailcallkind", |r| r.enclosed("<", ">", TailCall::read)),
];

keyword_enum! {
    /// How the linker treats a symbol.
    #[non_exhaustive]
    pub enum Linkage {
        External "external", AvailableExternally "available_externally", Linkonce "linkonce",
        LinkonceOdr "linkonce_odr", Weak "weak", WeakOdr "weak_odr", Appending "appending", Internal "internal",
        Private "private", ExternWeak "extern_weak", Common "common",
    }
}
keyword_attr!(Linkage: "#llvm.linkage<" "" "" ">");

keyword_enum! {
    /// How arguments and results are passed.
    pub enum Convention {
        C "ccc", Fast "fastcc", Cold "coldcc", Ghc "cc_10", Hipe "cc_11", AnyReg "anyregcc",
        PreserveMost "preserve_mostcc", PreserveAll "preserve_allcc", Swift "swiftcc", CxxFastTls "cxx_fast_tlscc",
        Tail "tailcc", SwiftTail "swifttailcc", X86StdCall "x86_stdcallcc", X86FastCall "x86_fastcallcc",
        X86ThisCall "x86_thiscallcc", X86VectorCall "x86_vectorcallcc", X86RegCall "x86_regcallcc",
        X86Interrupt "x86_intrcc", SysV "x86_64_sysvcc", Win64 "win64cc", ArmApcs "arm_apcscc", ArmAapcs "arm_aapcscc",
        ArmAapcsVfp "arm_aapcs_vfpcc", Aarch64Vector "aarch64_vectorcallcc", Aarch64Sve "aarch64_sve_vectorcallcc",
        PtxKernel "ptx_kernelcc", PtxDevice "ptx_devicecc", SpirFunction "spir_funccc", SpirKernel "spir_kernelcc",
        AmdGpuKernel "amdgpu_kernelcc",
    }
}
keyword_attr!(Convention: "#llvm.cconv<" "" "" ">");

keyword_enum! {
    /// Whether a call may, must or must not reuse its caller's frame.
    pub enum TailCall { None "none", Tail "tail", MustTail "musttail", NoTail "notail" }
}
keyword_attr!(TailCall: "#llvm.tailcallkind<" "" "" ">");

keyword_flags! {
    /// The liberties that a floating-point op may take.
    pub struct FastMath separated by ", " {
        NONE "none" = 0, FAST "fast" = 127, NNAN "nnan" = 1, NINF "ninf" = 2, NSZ "nsz" = 4, ARCP "arcp" = 8,
        CONTRACT "contract" = 16, AFN "afn" = 32, REASSOC "reassoc" = 64,
    }
}
keyword_attr!(FastMath: "#llvm.fastmath" "<" ">" "");

keyword_flags! {
    /// What an address computation promises not to do.
    pub struct NoWrap separated by "|" { NONE "none" = 0, INBOUNDS "inbounds" = 3, NUSW "nusw" = 2, NUW "nuw" = 4 }
}

keyword_enum! {
    /// Which other modules can see a symbol.
    pub enum Visibility { Default "", Hidden "hidden", Protected "protected" }
}

keyword_enum! {
    /// Where a symbol's address need not be unique.
    pub enum UnnamedAddress { Nowhere "", Local "local_unnamed_addr", Everywhere "unnamed_addr" }
}

keyword_enum! {
    /// Which of several definitions the linker keeps.
    pub enum Selection {
        Any "any", ExactMatch "exactmatch", Largest "largest", NoDeduplicate "nodeduplicate", SameSize "samesize",
    }
}

keyword_enum! {
    /// What an atomic access orders.
    pub enum Ordering {
        NotAtomic "not_atomic", Unordered "unordered", Monotonic "monotonic", Acquire "acquire" = 4, Release "release",
        AcqRel "acq_rel", SeqCst "seq_cst",
    }
}

keyword_enum! {
    /// How an atomic update combines the old value with the new.
    pub enum Combiner {
        Exchange "xchg", Add "add", Sub "sub", And "_and", Nand "nand", Or "_or", Xor "_xor", Max "max", Min "min",
        UMax "umax", UMin "umin", FAdd "fadd", FSub "fsub", FMax "fmax", FMin "fmin", UIncWrap "uinc_wrap",
        UDecWrap "udec_wrap", USubCond "usub_cond", USubSat "usub_sat", FMaximum "fmaximum", FMinimum "fminimum",
    }
}

keyword_enum! {
    /// A comparison of floats.
    pub enum FloatPredicate {
        False "_false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
        Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", Uno "uno", True "_true",
    }
}

keyword_enum! {
    /// The syntax of x86 assembly text.
    pub enum AssemblySyntax { Att "att", Intel "intel" }
}
