//! How one loop runs, and why.

use std::fmt;

use accolade_ir_core::ValueId;

/// How one loop runs. Its [`Display`](fmt::Display) gives the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// Its iterations are divided among threads.
    Parallel {
        /// Whether it starts the threads, and does not use the gangs of its construct.
        forks: bool,
        /// Whether the programmer says that it is independent; else the analysis shows it.
        is_marked: bool,
        temporaries: Vec<Temporary>,
    },
    InOrder(Obstacle),
}

/// A scalar that no clause makes private, and that each iteration must have for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Temporary {
    pub(crate) variable: ValueId,
    /// Whether the copy starts with the variable's value.
    pub(crate) copies_in: bool,
    /// Whether the last iteration leaves its copy's value in the variable.
    pub(crate) copies_out: bool,
}

/// Why a loop runs in order. Variables are named as they are to be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Seq,
    SerialConstruct,
    InParallelLoop,
    NoGangRoutine,
    HoldsGangWork,
    Uncounted,
    GangPrivate(String),
    CarriedScalar(String),
    LastValue(String),
    CarriedArray(String),
    Alias(String, String),
    /// The callee's symbol.
    Call(String),
    /// The op's name.
    Statement(String),
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parallel { is_marked: true, .. } => f.write_str("runs in parallel: it is marked independent"),
            Self::Parallel { .. } => f.write_str("runs in parallel: no iteration depends on another"),
            Self::InOrder(obstacle) => write!(f, "runs in order: {obstacle}"),
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seq => f.write_str("it is marked `seq`"),
            Self::SerialConstruct => f.write_str("it is in a `serial` construct"),
            Self::InParallelLoop => f.write_str("a loop around it already uses all threads"),
            Self::NoGangRoutine => f.write_str("it is neither in a compute construct nor in a `gang` routine"),
            Self::HoldsGangWork => f.write_str("the gangs share the work inside it"),
            Self::Uncounted => f.write_str("the number of its iterations is not known when it starts"),
            Self::GangPrivate(name) => write!(f, "it writes {name}, which each gang has for itself"),
            Self::CarriedScalar(name) => write!(f, "{name} carries a value from one iteration to the next"),
            Self::LastValue(name) => write!(f, "only some iterations assign {name}, which may be read afterwards"),
            Self::CarriedArray(name) => write!(f, "one iteration may use a part of {name} that another writes"),
            Self::Alias(first, second) => write!(f, "{first} may overlap {second}"),
            Self::Call(symbol) if symbol.starts_with("_FortranAio") => f.write_str("it does input or output"),
            Self::Call(symbol) if symbol.starts_with("_Fortran") => {
                f.write_str("it calls the Fortran run-time library")
            }
            Self::Call(symbol) => {
                let name = symbol.strip_prefix("_Q").and_then(|mangled| mangled.rsplit('P').next()).unwrap_or(symbol);
                write!(f, "it calls `{name}`, whose effects are not known")
            }
            Self::Statement(name) => write!(f, "it holds `{name}`, whose effects are not known"),
        }
    }
}
