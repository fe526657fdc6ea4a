//! Why a loop runs in order.

use std::fmt;

use accolade_dialects::fir::library::Routine;
use accolade_dialects::fir::mangle;

/// Why a loop runs in order. Variables are named as they are to be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Seq,
    SerialConstruct,
    InParallelLoop,
    SequentialProcedure,
    HoldsParallelWork,
    /// Its levels, none of which is that of the threads.
    WithinGang(String),
    Uncounted,
    GangPrivate(String),
    CarriedScalar(String),
    LastValue(String),
    CarriedArray(String),
    WorkArray(String),
    Alias(String, String),
    /// The callee's symbol.
    Call(String),
    /// The op's name.
    Statement(String),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seq => f.write_str("it is marked `seq`"),
            Self::SerialConstruct => f.write_str("it is in a `serial` construct"),
            Self::InParallelLoop => f.write_str("a loop around it already uses all threads"),
            Self::SequentialProcedure => f.write_str("it is neither in a compute construct nor in a parallel routine"),
            Self::HoldsParallelWork => f.write_str("the work inside it takes every level that it could have"),
            Self::WithinGang(levels) => write!(f, "it is a `{levels}` loop, which each thread runs whole as a gang"),
            Self::WorkArray(name) => write!(f, "every iteration writes and reads the same part of {name}"),
            Self::Uncounted => f.write_str("the number of its iterations is not known when it starts"),
            Self::GangPrivate(name) => write!(f, "it writes {name}, which each gang has for itself"),
            Self::CarriedScalar(name) => write!(f, "{name} carries a value from one iteration to the next"),
            Self::LastValue(name) => write!(f, "only some iterations assign {name}, which may be read afterwards"),
            Self::CarriedArray(name) => write!(f, "one iteration may use a part of {name} that another writes"),
            Self::Alias(first, second) => write!(f, "{first} may overlap {second}"),
            Self::Call(symbol) => match Routine::of(symbol) {
                Some(routine) if routine.is_io() => f.write_str("it does input or output"),
                Some(_) => f.write_str("it calls the Fortran run-time library"),
                None => write!(f, "it calls `{}`, whose effects are not known", mangle::source_name(symbol)),
            },
            Self::Statement(name) => write!(f, "it holds `{name}`, whose effects are not known"),
        }
    }
}
