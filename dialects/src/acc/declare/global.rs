//! The constructors and destructors of declared globals.

use accolade_ir_core::schema::{AddressOf, Global};
use accolade_ir_core::{Builder, Op, OpId, OpKind, OpState, Result, Unit, ValueId};

use super::hooks::is_descriptor;
use super::{check_clause, close, is_global_clause, open};
use crate::acc::{
    DataClause, DataEntry, DeclareAttr, EntrySpec, GlobalAction, Modifiers, Terminator, VarName, build_exit,
};

/// What `declare` needs to know about the globals of a source dialect. Register an implementation with
/// [`Registry::add_implementation`](accolade_ir_core::Registry::add_implementation).
pub trait GlobalVariable: Sync {
    /// Whether `op` is a global of this dialect. The other methods are given only such ops.
    fn covers(&self, op: Op<'_>) -> bool;

    /// An op whose one result is the address of `global`.
    fn address(&self, global: Op<'_>) -> OpState;

    /// Whether the file that holds `global` is one that must map it.
    fn is_mapped_here(&self, global: Op<'_>) -> bool {
        global.interface::<Global>().is_some_and(|interface| (interface.is_definition)(global))
    }

    /// The name of `global` in the source.
    fn source_name<'a>(&self, global: Op<'a>) -> &'a str {
        global.symbol_name().unwrap_or_default()
    }
}

/// The implementation of [`GlobalVariable`] for `op`, if it has one.
pub fn global_variable(op: Op<'_>) -> Option<&'static dyn GlobalVariable> {
    op.cx().registry().implementations::<dyn GlobalVariable>().iter().copied().find(|model| model.covers(op))
}

/// Inserts the bounds of a section of a global. It is called once for the constructor and once for the destructor.
pub type BuildBounds<'a> = &'a dyn Fn(&mut Builder<'_>) -> Vec<ValueId>;

/// A `declare` directive on one global.
#[derive(Clone)]
#[non_exhaustive]
pub struct GlobalSpec<'a> {
    /// The clause: `copyin`, `create`, `device_resident`, `deviceptr` or `link`.
    pub clause: DataClause,
    /// The clause's modifiers.
    pub modifiers: Modifiers,
    /// Whether the compiler added the directive.
    pub implicit: bool,
    /// The variable as the source spells it. `None` takes the global's own name.
    pub name: Option<String>,
    /// The part to map. `None` is the whole.
    pub section: Option<BuildBounds<'a>>,
}

impl GlobalSpec<'_> {
    /// An explicit clause on a whole global.
    pub fn new(clause: DataClause) -> Self {
        Self { clause, modifiers: Modifiers::NONE, implicit: false, name: None, section: None }
    }

    /// Gives the global its [`DeclareAttr`].
    pub fn mark(&self, unit: &mut Unit, global: OpId) {
        let mark = unit.cx().dialect_attr(DeclareAttr { clause: self.clause, implicit: self.implicit });
        unit.set_attr(global, DeclareAttr::NAME, mark);
    }

    /// Makes `SYMBOL_acc_ctor`, which maps `global`; of an allocatable it maps the descriptor.
    ///
    /// # Errors
    /// If no dialect knows the global, or a global cannot have the clause, or the clause the modifiers.
    pub fn constructor(&self, global: Op<'_>) -> Result<Unit> {
        self.action(global, GlobalAction::CTOR, "_acc_ctor", |b, mut variable| {
            if is_descriptor(b.cx(), b.ty(variable.var)) {
                (variable.kind, variable.implicit, variable.modifiers) = (DataEntry::COPYIN, true, Modifiers::NONE);
            }
            open(b, variable);
        })
    }

    /// Makes `SYMBOL_acc_dtor`, which unmaps `global`, unless the clause has nothing to undo.
    ///
    /// # Errors
    /// Those of [`GlobalSpec::constructor`].
    pub fn destructor(&self, global: Op<'_>) -> Result<Option<Unit>> {
        let unmap = |b: &mut Builder<'_>, variable| {
            let acc_var = close(b, variable);
            build_exit(b, acc_var);
        };
        self.clause.exit_op().map(|_| self.action(global, GlobalAction::DTOR, "_acc_dtor", unmap)).transpose()
    }

    fn action(
        &self,
        global: Op<'_>,
        kind: OpKind,
        suffix: &str,
        fill: impl FnOnce(&mut Builder<'_>, EntrySpec),
    ) -> Result<Unit> {
        let (cx, (model, symbol)) = (global.cx(), self.check(global)?);
        let mut unit = Unit::new(cx);
        let mut b = Builder::top_level(cx, &mut unit, global.loc());
        let (body, ()) = b.region(&[], |b, _| {
            let bounds = self.section.map(|section| section(b)).unwrap_or_default();
            let variable = EntrySpec { bounds, ..self.variable(b, model, global) };
            fill(b, variable);
            b.insert(OpState::new(Terminator::KIND));
        });
        let name = cx.string_attr(&format!("{symbol}{suffix}"));
        b.insert(OpState::new(kind).attr(GlobalAction::FIELDS.sym_name, name).body(body));
        Ok(unit)
    }

    pub(super) fn check<'g>(&self, global: Op<'g>) -> Result<(&'static dyn GlobalVariable, &'g str)> {
        check_clause(is_global_clause(self.clause), "the `declare` of a global", self.clause, self.modifiers, || {
            global.place()
        })?;
        let known = global_variable(global).zip(global.symbol_name());
        known.ok_or_else(|| {
            global.error("is named in a `declare`, but its dialect does not say how to take its address")
        })
    }

    /// Inserts the address of `global`, and returns the clause on all of it.
    pub(super) fn variable(&self, b: &mut Builder<'_>, model: &dyn GlobalVariable, global: Op<'_>) -> EntrySpec {
        let own_name =
            || VarName::of(global).map_or_else(|| model.source_name(global).to_owned(), |name| name.0.clone());
        EntrySpec {
            modifiers: self.modifiers,
            implicit: self.implicit,
            name: Some(self.name.clone().unwrap_or_else(own_name)),
            ..EntrySpec::new(self.clause, b.value(model.address(global)))
        }
    }
}

/// The entry ops of a constructor or destructor, each with the symbol of the global that it is about. Where no op shows
/// the global, the symbol is taken from the name of the constructor or destructor.
pub fn mapped_globals(action: GlobalAction<'_>) -> impl Iterator<Item = (&str, DataEntry<'_>)> {
    let name = action.sym_name();
    let stem = name.strip_suffix("_acc_ctor").or_else(|| name.strip_suffix("_acc_dtor")).unwrap_or(name);
    let entries = action.walk().filter_map(Op::cast::<DataEntry>);
    entries.map(move |entry| (addressed_symbol(*entry).unwrap_or(stem), entry))
}

/// Follows first operands, through casts and the like, to an op that names a symbol.
fn addressed_symbol(op: Op<'_>) -> Option<&str> {
    const LONGEST_CHAIN: usize = 16;
    let chain = std::iter::successors(Some(op), |op| op.unit().defining_op(*op.operands().first()?));
    chain.take(LONGEST_CHAIN).find_map(|op| Some((op.interface::<AddressOf>()?.symbol)(op)))
}
