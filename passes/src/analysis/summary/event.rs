//! The steps of a procedure.

use std::ops::Range;

use super::{Concurrency, Directive, ExprId, Intent, Key, Label, Link, PathId, Queue, Spot, VariableId};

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
        spot: Spot,
    },
    Loop(Loop),
    /// The test at the head of a loop without a counter.
    While {
        condition: ExprId,
        exit: Label,
        spot: Spot,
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
    /// Ends a compute construct that assigned, at `spot`, its implicit copy of this scalar and never read it.
    Discard {
        variable: PathId,
        spot: Spot,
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
    /// The start or the end of an `atomic` construct.
    Atomic(bool),
    SetDefaultQueue(ExprId),
    /// Another device, with its own memory, may have become the current one.
    SwitchDevice(Spot),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Written {
    Scalar(ExprId),
    /// One constant in every element.
    Uniform(i64),
    Data,
    /// Data from outside the program.
    Input,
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
    /// The dynamic type, if it is polymorphic.
    pub record: Option<ExprId>,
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
    pub concurrency: Option<Concurrency>,
    /// The copies that its `private` clauses make, and the variables of its `reduction` clauses.
    pub privates: Vec<PathId>,
    pub reductions: Vec<PathId>,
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
    pub has_free_gangs: bool,
    /// The copies that each gang has, with whether that is only because no clause names the variable.
    pub privates: Vec<(PathId, bool)>,
    pub reductions: Vec<PathId>,
    pub body: Vec<Event>,
    pub spot: Spot,
}

#[derive(Debug)]
pub(crate) struct Call {
    pub callee: Callee,
    pub arguments: Box<[Argument]>,
    /// Those of the first arguments, as far as they are known.
    pub intents: Box<[Option<Intent>]>,
    /// Whether it passes or returns something, and all of that is scalars of intrinsic types.
    pub has_only_scalars: bool,
    pub result: Option<PathId>,
    pub spot: Spot,
}

#[derive(Debug)]
pub(crate) enum Callee {
    Symbol(String),
    /// A type-bound procedure, by the name of its binding and the declared and dynamic types of its object.
    Binding {
        name: String,
        declared: Key,
        dynamic: ExprId,
    },
    /// The final procedures of the only argument, which has the first of `types`; the others are its components'.
    Final {
        types: Box<[Key]>,
        rank: usize,
        is_polymorphic: bool,
    },
    /// The procedure whose [`Key`] this gives.
    Indirect(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Argument {
    Memory(PathId),
    /// A contiguous copy of memory that is surely not contiguous.
    Packed(PathId),
    /// The address of the device copy, from `host_data`.
    Device(PathId),
    Value(ExprId),
    /// A named constant or a literal, which is on every device. A string comes with its value.
    Constant(Option<ExprId>),
    Absent,
    Unknown,
}

impl Argument {
    pub(crate) fn path(self) -> Option<PathId> {
        match self {
            Self::Memory(path) | Self::Packed(path) | Self::Device(path) => Some(path),
            Self::Value(_) | Self::Constant(_) | Self::Absent | Self::Unknown => None,
        }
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
