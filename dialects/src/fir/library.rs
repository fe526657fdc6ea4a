//! What the routines of flang's runtime library do with their arguments.

use accolade_ir_core::Op;

use crate::fir;

/// A routine of flang's library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Routine<'a>(&'a str);

/// What a [`Routine`] does with the variable that is one of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentUse {
    /// It looks at the descriptor, and not at the data.
    Inquires,
    /// It sets up the descriptor, or those of the components, and leaves other data alone.
    SetsUp,
    /// It reads the data.
    Reads,
    /// It overwrites the data.
    Writes,
    /// It may do anything.
    Unknown,
}

/// The routines that treat all their arguments alike, by the start of their names. The first match counts.
const FAMILIES: [(ArgumentUse, &[&str]); 4] = [
    (ArgumentUse::Inquires, &["Size", "Lbound", "Ubound", "Shape", "IsContiguous", "PointerIs", "ClassIs"]),
    (ArgumentUse::SetsUp, &["Initialize", "Allocatable", "PointerApplyMold", "PointerSet"]),
    (ArgumentUse::Writes, &["ioInput", "RandomNumber"]),
    (
        ArgumentUse::Reads,
        &[
            "ioOutput",
            "All",
            "Any",
            "Count",
            "Sum",
            "Product",
            "Maxval",
            "Minval",
            "Maxloc",
            "Minloc",
            "Norm2",
            "Findloc",
            "Parity",
            "IAll",
            "IAny",
            "IParity",
            "Pack",
            "Unpack",
            "Spread",
            "DotProduct",
            "Transfer",
        ],
    ),
];

impl<'a> Routine<'a> {
    /// The routine with this symbol.
    pub fn of(symbol: &'a str) -> Option<Self> {
        symbol.strip_prefix("_FortranA").map(Self)
    }

    /// The routine that `op` calls.
    pub fn called_by(op: Op<'a>) -> Option<Self> {
        Self::of(op.cast::<fir::Call>()?.callee()?)
    }

    /// Its symbol without the library's prefix: `AllocatableAllocate`.
    pub fn name(self) -> &'a str {
        self.0
    }

    /// Whether it is a part of an input or output statement.
    pub fn is_io(self) -> bool {
        self.0.starts_with("io")
    }

    /// What it does with the argument at `position`. An intrinsic that returns an array allocates it through a first
    /// argument that is the address of a descriptor, whatever this says.
    pub fn argument_use(self, position: usize) -> ArgumentUse {
        match (self.0, position) {
            ("Lbound" | "Ubound" | "Shape", 0) => ArgumentUse::Writes,
            // The mold gives only a type and a rank.
            ("Transfer" | "TransferSize", 2) => ArgumentUse::Inquires,
            ("AllocatableAllocateSource" | "PointerAllocateSource", 1) => ArgumentUse::Reads,
            _ => {
                let family = FAMILIES.iter().find(|(_, names)| names.iter().any(|name| self.0.starts_with(name)));
                family.map_or(ArgumentUse::Unknown, |&(usage, _)| usage)
            }
        }
    }
}
