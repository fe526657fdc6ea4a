//! The kinds of variable that an array of `n` by `m` elements can be.

use super::Choices;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Automatic,
    Dummy,
    AssumedShape,
    Optional,
    Allocatable,
    InModule,
    Pointer,
    Common,
    /// With the attribute of the component, if it has one.
    Component(&'static str),
}

pub(super) struct Array {
    name: &'static str,
    ty: &'static str,
    program: usize,
    kind: Kind,
}

impl Array {
    pub(super) fn choose(name: &'static str, ty: &'static str, program: usize, choices: &mut Choices<'_>) -> Self {
        use Kind::*;
        let components = ["", "allocatable", "pointer"].map(Component);
        let others = [Automatic, Dummy, AssumedShape, Optional, Allocatable, InModule, Pointer, Common];
        Self { name, ty, program, kind: choices.pick(&[&others[..], &components].concat()) }
    }

    /// As statements and clauses spell it.
    pub(super) fn name(&self) -> String {
        match self.kind {
            Kind::Dummy | Kind::AssumedShape | Kind::Optional => format!("{}_in", self.name),
            Kind::Component(_) => format!("{}%x", self.name),
            _ => self.name.to_owned(),
        }
    }

    /// A clause for the record that it is a component of.
    pub(super) fn parent_clause(&self, clause: &str) -> String {
        if self.is_attached() { format!(" {clause}({})", self.name) } else { String::new() }
    }

    pub(super) fn parent_exit(&self) -> String {
        if self.is_attached() { format!("!$acc exit data delete({})\n", self.name) } else { String::new() }
    }

    fn is_attached(&self) -> bool {
        matches!(self.kind, Kind::Component(attribute) if !attribute.is_empty())
    }

    /// Whether a construct that names it in no clause finds it all the same.
    pub(super) fn is_mapped_implicitly(&self) -> bool {
        !matches!(self.kind, Kind::Component(_))
    }

    pub(super) fn in_module(&self) -> String {
        let Self { name, ty, .. } = self;
        match self.kind {
            Kind::InModule => format!("{ty} :: {name}(rows, columns)\n"),
            Kind::Component("") => format!("type {name}_type\n{ty} :: x(rows, columns)\nend type\n"),
            Kind::Component(attribute) => format!("type {name}_type\n{ty}, {attribute} :: x(:, :)\nend type\n"),
            _ => String::new(),
        }
    }

    pub(super) fn declarations(&self) -> String {
        let Self { name, ty, program, .. } = self;
        let dummy = match self.kind {
            Kind::Dummy => format!("{ty} :: {name}_in(n, m)\n"),
            Kind::Optional => format!("{ty}, optional, contiguous :: {name}_in(:, :)\n"),
            // A variable in a data clause must be contiguous, and the argument for `b` is not.
            _ if *name == "b" => format!("{ty}, contiguous :: {name}_in(:, :)\n"),
            _ => format!("{ty} :: {name}_in(:, :)\n"),
        };
        let own = match self.kind {
            Kind::Automatic => format!("{ty} :: {name}(n, m)\n"),
            Kind::Allocatable => format!("{ty}, allocatable :: {name}(:, :)\n"),
            Kind::Pointer => format!("{ty}, pointer :: {name}(:, :)\n"),
            Kind::Common => format!("{ty} :: {name}(rows, columns)\ncommon /{name}_block{program}/ {name}\n"),
            Kind::Component(_) => format!("type({name}_type) :: {name}\n"),
            _ => String::new(),
        };
        dummy + &own
    }

    fn is_allocated(&self) -> bool {
        self.is_attached() || matches!(self.kind, Kind::Allocatable | Kind::Pointer)
    }

    pub(super) fn set_up(&self) -> String {
        if self.is_allocated() { format!("allocate({}(n, m))\n", self.name()) } else { String::new() }
    }

    pub(super) fn clean_up(&self) -> String {
        if self.is_allocated() { format!("deallocate({})\n", self.name()) } else { String::new() }
    }
}
