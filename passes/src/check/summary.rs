//! What the checker keeps of a procedure: its effects on memory and its control flow, free of any dialect.
//!
//! Summaries own their text, so those of many files, each read into its own context, form one program.

use std::ops::Range;
use std::sync::Arc;

use accolade_ir_core::Place;

/// An index into [`Procedure::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VariableId(pub u32);

/// An index into [`Procedure::paths`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct PathId(pub u32);

/// An index into [`Procedure::exprs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExprId(pub u32);

/// An index into [`Procedure::positions`]. Each event and clause has its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Spot(pub u32);

/// A target of jumps. Labels are numbered in the order of the text.
pub(crate) type Label = u32;

/// A compact [`Place`].
#[derive(Clone, Debug)]
pub(crate) struct Position {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

/// The summary of one function.
#[derive(Debug, Default)]
pub(crate) struct Procedure {
    pub symbol: String,
    /// The name in the source.
    pub name: String,
    pub is_main: bool,
    /// A variable's extents only mention variables before it.
    pub variables: Vec<Variable>,
    pub paths: Vec<Path>,
    pub exprs: Vec<Expr>,
    pub positions: Vec<Position>,
    pub body: Vec<Event>,
    pub result: Option<ExprId>,
    /// Where the procedure, and so the life of its locals, ends.
    pub end: Spot,
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub home: Home,
    /// One entry per dimension; `None` is assumed from the actual argument.
    pub extents: Vec<Option<ExprId>>,
    /// Whether a pointer may point at it.
    pub is_target: bool,
    pub declared: Option<Declared>,
}

/// Where a variable's memory comes from.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Dummy(usize),
    Local,
    /// A copy that a compute construct makes for itself.
    Private,
    Global(String),
}

/// A way to name memory.
#[derive(Debug)]
pub(crate) enum Path {
    Variable(VariableId),
    /// A component, with its own extents if it is an array.
    Field {
        base: PathId,
        index: u32,
        name: Box<str>,
        extents: Box<[i64]>,
    },
    /// Elements, counted from zero.
    Elements {
        base: PathId,
        subscripts: Box<[Subscript]>,
    },
    /// What the descriptor or address stored at `base` refers to.
    Follow {
        base: PathId,
        link: Link,
        rank: usize,
    },
    /// A substring or a part of a complex number.
    Part(PathId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Subscript {
    At(ExprId),
    /// The first and the last.
    Range(ExprId, ExprId),
    /// Some elements of the dimension.
    Scattered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Allocatable,
    Pointer,
    /// The address of a host's variable, handed to an internal procedure.
    Capture,
}

/// A scalar computation. Truth is any value but zero.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Expr {
    Unknown,
    Constant(i64),
    Load(PathId),
    Binary(Operator, ExprId, ExprId),
    Select(ExprId, ExprId, ExprId),
    Extent(PathId, usize),
    LowerBound(PathId, usize),
    /// Whether the path names memory: a present argument, an allocated array, an associated pointer.
    Exists(PathId),
    /// `acc_is_present`.
    IsMapped(PathId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Less,
    Equal,
    And,
    Or,
    /// A function of which we only know that equal arguments give equal results.
    Opaque(u64),
}

/// A step of a procedure.
#[derive(Debug)]
pub(crate) enum Event {
    Effect(Effect),
    Directive(Directive),
    Kernel(Kernel),
    Call(Call),
    If {
        condition: ExprId,
        then: Vec<Event>,
        otherwise: Vec<Event>,
    },
    Loop(Loop),
    /// The test at the head of a loop without a counter.
    While {
        condition: ExprId,
        exit: Label,
    },
    Label(Label),
    Jump(Label),
    /// The end of the program, on a path whose leaks do not count.
    Stop,
}

/// A step that neither branches nor involves a directive.
#[derive(Debug)]
pub(crate) enum Effect {
    Read {
        path: PathId,
        spot: Spot,
    },
    Write {
        path: PathId,
        value: Written,
        spot: Spot,
    },
    /// Something may have read or written either copy.
    Clobber(PathId),
    /// Anything may have happened to the memory and to its mappings.
    Escape(PathId),
    Allocate(Allocation),
    Free {
        descriptor: PathId,
        is_scope_end: bool,
        spot: Spot,
    },
    Point {
        descriptor: PathId,
        target: Pointee,
        lower_bounds: Box<[ExprId]>,
    },
    MoveAllocation {
        from: PathId,
        to: PathId,
        spot: Spot,
    },
    /// Initialises a `firstprivate` copy.
    Capture {
        from: PathId,
        to: VariableId,
        is_implicit: bool,
    },
    /// Gives a local the initial values of this global.
    Initialize {
        path: PathId,
        like: String,
    },
    /// The end of the `block` construct that declares this variable.
    EndOfScope {
        variable: PathId,
        spot: Spot,
    },
    /// A `return` before the end of the procedure.
    EarlyReturn(Spot),
    SetDefaultQueue(ExprId),
    /// Another device, with its own memory, may have become the current one.
    SwitchDevice,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Written {
    Scalar(ExprId),
    /// One constant in every element.
    Uniform(i64),
    Data,
    /// Data that may hold descriptors.
    Records,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pointee {
    Nothing,
    Path(PathId),
    Unknown,
}

#[derive(Debug)]
pub(crate) struct Allocation {
    pub descriptor: PathId,
    pub link: Link,
    /// The lower bound and the extent of each dimension.
    pub bounds: Box<[(ExprId, ExprId)]>,
    /// Whether `declare` gives it a device copy.
    pub is_declared: bool,
    /// Whether this is an assignment, which keeps an allocation of the right shape.
    pub is_assignment: bool,
    pub spot: Spot,
}

#[derive(Debug)]
pub(crate) struct Loop {
    pub counter: Option<Counter>,
    /// The labels inside. Without a counter, a jump to the first one starts the next iteration.
    pub labels: Range<Label>,
    /// The scalar variables that the body assigns.
    pub assigned: Vec<PathId>,
    pub body: Vec<Event>,
    pub spot: Spot,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter {
    pub index: PathId,
    pub first: ExprId,
    pub last: ExprId,
    pub step: ExprId,
}

/// The body of a compute construct. Its clauses are directives before and after it.
#[derive(Debug)]
pub(crate) struct Kernel {
    /// When false, the body runs on the host.
    pub condition: Option<ExprId>,
    pub queue: Queue,
    pub body: Vec<Event>,
    pub spot: Spot,
}

#[derive(Debug)]
pub(crate) struct Call {
    pub callee: Callee,
    pub arguments: Box<[Argument]>,
    pub result: Option<PathId>,
    pub spot: Spot,
}

#[derive(Debug)]
pub(crate) enum Callee {
    Symbol(String),
    /// A type-bound procedure, by the name of its binding.
    Binding(String),
    /// The final procedures of the only argument, which has the first of `types`; the others are its components'.
    Final {
        types: Box<[String]>,
        rank: usize,
        is_polymorphic: bool,
    },
    Indirect,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Argument {
    Memory(PathId),
    /// A contiguous copy of memory that is surely not contiguous.
    Packed(PathId),
    Value(ExprId),
    Absent,
    Unknown,
}

impl Argument {
    pub(crate) fn path(self) -> Option<PathId> {
        match self {
            Self::Memory(path) | Self::Packed(path) => Some(path),
            Self::Value(_) | Self::Absent | Self::Unknown => None,
        }
    }
}

/// Data actions and waits: a directive, one end of a construct, or a call of the runtime API.
#[derive(Debug, Default)]
pub(crate) struct Directive {
    pub waits: Waits,
    pub queue: Queue,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Queue {
    #[default]
    Synchronous,
    Default,
    Numbered(ExprId),
}

#[derive(Debug, Default)]
pub(crate) enum Waits {
    #[default]
    None,
    All,
    Queues(Box<[ExprId]>),
}

#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub action: Action,
    pub path: Option<PathId>,
    /// The clause's keyword, or the routine's name.
    pub keyword: &'static str,
    /// The variable as the source spells it.
    pub text: String,
    /// Why the compiler added the clause, if it did.
    pub implicit: Option<Implicit>,
    pub element_bytes: Option<u64>,
    pub spot: Spot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Implicit {
    Aggregate,
    Scalar,
    Reduction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Enter {
        fill: Fill,
        is_structured: bool,
    },
    /// `exit data`.
    Exit {
        copies_out: bool,
        finalize: bool,
    },
    /// The end of the construct whose clause is at `entry`.
    Close {
        entry: Spot,
        copies_out: bool,
    },
    Update {
        to_host: bool,
        if_present: bool,
    },
    Attach {
        is_structured: bool,
    },
    Detach,
    UseDevice {
        if_present: bool,
    },
}

/// What an entry does about data that is absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fill {
    Copy,
    Zero,
    Nothing,
    /// `present`.
    Fail,
    /// `no_create`.
    Skip,
}

/// A variable that outlives every call.
#[derive(Clone, Debug)]
pub(crate) struct Global {
    pub symbol: String,
    pub initial: Initial,
    pub declared: Option<Declared>,
    /// Whether procedures in other files can name it.
    pub is_shared: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Initial {
    /// The integer or logical value of the whole, or of the component at an index.
    pub values: Vec<(Option<u32>, i64)>,
    /// Whether a pointer in it refers to something.
    pub is_linked: bool,
}

/// What `declare` says about a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Declared {
    Copyin,
    Create,
    DeviceResident,
    Link,
}

/// A final procedure of a derived type.
#[derive(Clone, Debug)]
pub(crate) struct Finalizer {
    pub record: String,
    /// The rank that it applies to, or `None` for every rank.
    pub rank: Option<usize>,
    pub procedure: String,
}

impl Procedure {
    pub(crate) fn path(&self, path: PathId) -> &Path {
        &self.paths[path.0 as usize]
    }

    pub(crate) fn expr(&self, expr: ExprId) -> Expr {
        self.exprs[expr.0 as usize]
    }

    pub(crate) fn variable(&self, variable: VariableId) -> &Variable {
        &self.variables[variable.0 as usize]
    }

    pub(crate) fn place(&self, spot: Spot) -> Place {
        let Position { file, line, column } = &self.positions[spot.0 as usize];
        Place::new(&**file, *line, *column)
    }

    /// `path` and the paths that it is built on, outermost first.
    pub(crate) fn ancestors(&self, path: PathId) -> impl Iterator<Item = &Path> {
        std::iter::successors(Some(self.path(path)), |path| match path {
            Path::Variable(_) => None,
            Path::Field { base, .. } | Path::Elements { base, .. } | Path::Follow { base, .. } | Path::Part(base) => {
                Some(self.path(*base))
            }
        })
    }

    /// The variable and components of `path`, as in `mesh%blocks(...)%density`.
    pub(crate) fn spell(&self, path: PathId) -> String {
        let mut text = String::new();
        for step in self.ancestors(path) {
            match step {
                Path::Variable(variable) => text.insert_str(0, &self.variable(*variable).name),
                Path::Field { name, .. } => text.insert_str(0, &format!("%{name}")),
                Path::Elements { .. } if text.starts_with('%') => text.insert_str(0, "(...)"),
                Path::Follow { link: Link::Capture, .. } => break,
                _ => {}
            }
        }
        text
    }

    /// A measure of the work that one pass over the body takes.
    pub(crate) fn size(&self) -> usize {
        self.positions.len() + self.variables.len() + 1
    }
}

/// Calls `visit` on `events` and on all that they contain.
pub(crate) fn for_each_event<'e>(events: &'e [Event], visit: &mut impl FnMut(&'e Event)) {
    let mut pending = vec![events];
    while let Some(events) = pending.pop() {
        for event in events {
            visit(event);
            match event {
                Event::If { then, otherwise, .. } => pending.extend([&then[..], otherwise]),
                Event::Loop(Loop { body, .. }) | Event::Kernel(Kernel { body, .. }) => pending.push(body),
                _ => {}
            }
        }
    }
}
