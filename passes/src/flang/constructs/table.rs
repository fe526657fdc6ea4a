//! What a front end tells about the directives of a source, and the markers that it leaves in their places.

use std::fmt;
use std::ops::RangeInclusive;

use accolade_dialects::acc::{DataClause, DeviceClause, DeviceType, LoopMode, Modifiers, ParLevel, Purpose};
use accolade_ir_core::{OpKind, Place};

/// The directives of one source. Markers go by positions in these lists.
#[derive(Default, Debug)]
pub struct Table {
    /// In the order of the text, so that each comes before those in its body.
    pub directives: Vec<Directive>,
    /// The variables and expressions in their clauses.
    pub operands: Vec<Operand>,
    /// The `routine` directives that may name a procedure with no interface. The first for each name counts.
    pub externals: Vec<ExternalRoutine>,
}

/// What a `routine` directive says for the device that is compiled for.
#[derive(Debug)]
pub struct ExternalRoutine {
    /// That of the procedure, in lower case.
    pub name: String,
    /// There is none if the dimension of `gang` is not a plain number.
    pub level: Option<ParLevel>,
    /// What device code calls in its place.
    pub bind: Option<Binding>,
}

/// The argument of a `bind` clause.
#[derive(Debug, PartialEq, Eq)]
pub enum Binding {
    /// A name in the source.
    Procedure(String),
    /// A string, which is the symbol.
    Label(String),
}

/// The name of an empty `associate` construct, which flang turns into an `hlfir.declare` at that point of the code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Marker {
    /// Where a directive stands, after the markers of its operands.
    Begin(usize),
    /// The start of the body of a directive's loop.
    Body(usize),
    /// Where a construct, or the scope of a `declare`, ends. A loop needs none.
    End(usize),
    /// Its selector is the operand, or for a variable that is optional, perhaps `present` of it.
    Operand(usize),
    /// For what cannot be a selector: the operand is in the `enter data create` directive that follows.
    Mapped(usize),
}

impl Marker {
    /// What the names of all that the front end adds to a source start with.
    pub const PREFIX: &str = "accolade_";

    /// The marker of this name.
    pub fn named(name: &str) -> Option<Self> {
        let (role, number) = name.strip_prefix(Self::PREFIX)?.split_at_checked(1)?;
        let roles = [Self::Begin, Self::Body, Self::End, Self::Operand, Self::Mapped];
        Some(roles["bheom".find(role)?](number.parse().ok()?))
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (role, number) = match *self {
            Self::Begin(number) => ('b', number),
            Self::Body(number) => ('h', number),
            Self::End(number) => ('e', number),
            Self::Operand(number) => ('o', number),
            Self::Mapped(number) => ('m', number),
        };
        write!(f, "{}{role}{number}", Self::PREFIX)
    }
}

/// A directive. A combined one is two: a construct, then a loop. Every counted `do` in device code is a loop too.
#[derive(Debug)]
pub struct Directive {
    /// Which it is.
    pub kind: Kind,
    /// Where it stands.
    pub place: Place,
    /// Where its `end` directive stands.
    pub end: Option<Place>,
    /// Whether the source has it, and not just a `do` statement.
    pub is_written: bool,
    /// Whether it is half of a combined directive.
    pub is_combined: bool,
    /// Each clause, for the type of device that it applies to.
    pub clauses: Vec<(DeviceType, Clause)>,
    /// The lines of its body, by the last part of their file's name. A jump to any other line leaves it.
    pub lines: Vec<(String, RangeInclusive<u32>)>,
}

/// The kinds of directive that become ops.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[expect(missing_docs, reason = "most are named as in OpenACC")]
pub enum Kind {
    /// With the kind of its op.
    Compute(OpKind),
    Data,
    HostData,
    /// With the number of its indices, which only `do concurrent` has more than one of, and `do while` none.
    Loop(usize),
    EnterData,
    ExitData,
    Update,
    Wait,
    Init,
    Shutdown,
    Set,
    Atomic(Atomic),
    /// All `declare` directives of a procedure, a main program or a `block`.
    Declare,
    /// Those of a module. Its markers are in a procedure that is there only for them.
    ModuleDeclare,
}

/// The clause of an `atomic` construct.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[expect(missing_docs, reason = "they are named as in OpenACC")]
pub enum Atomic {
    Read,
    Write,
    Update,
    Capture,
}

/// A clause, or one variable of its list. Numbers are positions in [`Table::operands`].
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "most are named as in OpenACC")]
pub enum Clause {
    Data(DataClause, Modifiers, Variable),
    /// `private`, `firstprivate` or `reduction`.
    Copies(Purpose, Variable),
    /// The `local_init` of `do concurrent`: a first-private copy for each iteration.
    LocalInit(Variable),
    /// A clause that may differ by device, with its arguments.
    ByDevice(DeviceClause, Vec<usize>),
    Collapse(usize),
    Mode(LoopMode),
    If(usize),
    OnHost(Option<usize>),
    DefaultPresent,
    DefaultNone,
    Finalize,
    IfPresent,
    DeviceNum(usize),
    DefaultAsync(usize),
    /// One argument of the `device_type` of `init`, `shutdown` or `set`.
    Device(DeviceType),
}

/// A variable, a subarray or a common block.
#[derive(Clone, Debug)]
pub struct Variable {
    /// As it is written, in lower case and without blanks.
    pub name: String,
    /// All of it but its last subscripts.
    pub base: usize,
    /// The first and last subscript in each dimension, where they are given.
    pub subscripts: Vec<[Option<usize>; 2]>,
}

/// A variable or expression, which flang resolves.
#[derive(Debug)]
pub struct Operand {
    /// As Fortran.
    pub text: Vec<u8>,
    /// Where it stands.
    pub place: Place,
    /// Whether only its value matters.
    pub is_value: bool,
}

impl Operand {
    /// Its value if it is a plain integer, which needs no marker.
    pub fn literal(&self) -> Option<i32> {
        str::from_utf8(&self.text).ok()?.parse().ok().filter(|_| self.is_value)
    }
}
