//! The ops and types that differ between source dialects. Every variable is an array of four integers.

/// The source dialect of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    /// What flang emits.
    Fir,
    /// MLIR's own `memref` and `scf`.
    Memref,
    /// ClangIR.
    Cir,
}

const CIR_ARRAY: &str = "!cir.array<!cir.int<s, 32> x 4>";

impl Flavor {
    /// Every flavor.
    pub const ALL: &[Self] = &[Self::Fir, Self::Memref, Self::Cir];

    /// The type of a variable's address.
    pub(crate) fn pointer(self) -> &'static str {
        match self {
            Self::Fir => "!fir.ref<!fir.array<4xi32>>",
            Self::Memref => "memref<4xi32>",
            Self::Cir => "!cir.ptr<!cir.array<!cir.int<s, 32> x 4>>",
        }
    }

    pub(crate) fn global(self, name: &str, attrs: &str) -> String {
        match self {
            Self::Fir => format!("fir.global @{name}(dense<0> : tensor<4xi32>) {attrs} : !fir.array<4xi32>"),
            Self::Memref => format!("memref.global @{name} : memref<4xi32> = dense<0> {attrs}"),
            Self::Cir => format!("cir.global external @{name} = #cir.zero : {CIR_ARRAY} {attrs}"),
        }
    }

    pub(crate) fn address_of(self, name: &str) -> String {
        match self {
            Self::Fir => format!("fir.address_of(@{name}) : {}", self.pointer()),
            Self::Memref => format!("memref.get_global @{name} : {}", self.pointer()),
            Self::Cir => format!("cir.get_global @{name} : {}", self.pointer()),
        }
    }

    pub(crate) fn local(self, name: &str) -> String {
        match self {
            Self::Fir => "fir.alloca !fir.array<4xi32>".into(),
            Self::Memref => format!("memref.alloca() : {}", self.pointer()),
            Self::Cir => format!("cir.alloca {CIR_ARRAY}, {}, [\"{name}\"] {{alignment = 4 : i64}}", self.pointer()),
        }
    }

    /// The value that holds the address of `var` until [`Flavor::name_variables`].
    pub(crate) fn storage(self, var: &str) -> String {
        if self == Self::Fir { format!("{var}_storage") } else { var.into() }
    }

    /// Declares the variables as flang does; `fir-opt-22` crashes on an implicit clause for one that has no name.
    pub(crate) fn name_variables(self, vars: &[&str]) -> String {
        if self != Self::Fir {
            return String::new();
        }
        let (mut text, pointer) = (String::from("%c4 = arith.constant 4 : index"), self.pointer());
        text += "\n%shape = fir.shape %c4 : (index) -> !fir.shape<1>";
        for var in vars {
            text +=
                &format!("\n{var} = fir.declare {}(%shape) {{uniq_name = \"_QFE{}\"}}", self.storage(var), &var[1..]);
            text += &format!(" : ({pointer}, !fir.shape<1>) -> {pointer}");
        }
        text
    }

    /// The prefix of `func` and `return`.
    pub(crate) fn functions(self) -> &'static str {
        if self == Self::Cir { "cir" } else { "func" }
    }

    pub(crate) fn call(self, callee: &str, var: &str) -> String {
        let dialect = if self == Self::Fir { "fir" } else { self.functions() };
        format!("{dialect}.call @{callee}({var}) : ({}) -> ()", self.pointer())
    }

    /// The text before, between and after the two regions of a conditional.
    pub(crate) fn conditional(self, condition: &str) -> [String; 3] {
        match self {
            Self::Fir => [format!("fir.if {condition} {{"), "} else {".into(), "}".into()],
            Self::Memref => [format!("scf.if {condition} {{"), "} else {".into(), "}".into()],
            Self::Cir => {
                let cast = format!("{condition}b = builtin.unrealized_conversion_cast {condition} : i1 to !cir.bool");
                [format!("{cast}\ncir.if {condition}b {{"), "} else {".into(), "}".into()]
            }
        }
    }

    /// The start of a loop that runs twice; in ClangIR, of a scope.
    pub(crate) fn repeat(self, index: &str) -> String {
        match self {
            Self::Fir => format!("fir.do_loop {index} = %c1 to %c2 step %c1 {{"),
            Self::Memref => format!("scf.for {index} = %c0 to %c2 step %c1 {{"),
            Self::Cir => "cir.scope {".into(),
        }
    }
}
