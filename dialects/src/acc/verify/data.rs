//! The rules of bounds, entry ops and exit ops.

use accolade_ir_core::{Op, OpKind, Result, Symbols, Type, ValueId};

use super::clause_layout;
use crate::acc::{Bounds, CopyBack, DataClause, DataEntry, DataExit, Modifiers, layout, pointer_like};

pub(in crate::acc) fn bounds(op: Op<'_>) -> Result<()> {
    let has_end = op.cast::<Bounds>().is_some_and(|bounds| bounds.upper().or(bounds.extent()).is_some());
    op.ensure(has_end, "needs an `extent` or an `upperbound`")
}

pub(in crate::acc) fn entry(op: Op<'_>) -> Result<()> {
    let entry: DataEntry<'_> = op.cast().expect("the rules of entry ops");
    clause_layout(op, &layout::ASYNC)?;
    if op.kind() == DataEntry::GETDEVICEPTR {
        return Ok(());
    }
    // The descriptor of an allocatable is copied in whatever its clause is.
    if !(op.kind() == DataEntry::COPYIN && entry.implicit()) {
        clause(op, entry.clause())?;
    }
    modifiers(op, entry.modifiers())?;
    var_type(op, entry.var(), entry.var_type())?;
    let is_copy = [DataEntry::PRIVATE, DataEntry::FIRSTPRIVATE, DataEntry::REDUCTION, DataEntry::FIRSTPRIVATE_MAP];
    if is_copy.contains(&op.kind()) { Ok(()) } else { same_type(op, entry.var(), entry.acc_var()) }
}

pub(in crate::acc) fn exit(op: Op<'_>) -> Result<()> {
    let exit = DataExit::of(op).expect("the rules of exit ops");
    clause_layout(op, &layout::ASYNC)?;
    clause(op, exit.clause())?;
    modifiers(op, exit.modifiers())?;
    op.cast::<CopyBack>().map_or(Ok(()), |exit| {
        var_type(op, exit.var(), exit.var_type())?;
        same_type(op, exit.var(), exit.acc_var())
    })
}

fn clause(op: Op<'_>, clause: DataClause) -> Result<()> {
    let kind = op.kind();
    let is_part = kind == clause.entry_op()
        || Some(kind) == clause.exit_op()
        || match clause {
            DataClause::Reduction => kind == DataEntry::COPYIN || kind == DataExit::COPYOUT,
            DataClause::Firstprivate => kind == DataEntry::FIRSTPRIVATE_MAP,
            DataClause::Link => kind == DataExit::DELETE,
            _ => false,
        };
    op.ensure(is_part, format_args!("cannot come from the data clause `{}`", clause.keyword()))
}

impl Modifiers {
    /// The modifiers that an entry or exit op of this kind may carry.
    pub(in crate::acc) fn allowed_on(kind: OpKind) -> Self {
        let transfers = Self::ALWAYS | Self::CAPTURE;
        match kind {
            _ if kind == DataEntry::COPYIN => transfers | Self::READONLY,
            _ if kind == DataEntry::CREATE || kind == DataExit::COPYOUT => transfers | Self::ZERO,
            _ if kind == DataExit::DELETE => transfers | Self::ZERO | Self::READONLY,
            _ if kind == DataEntry::CACHE => Self::READONLY,
            _ => Self::NONE,
        }
    }
}

fn modifiers(op: Op<'_>, modifiers: Modifiers) -> Result<()> {
    if modifiers == Modifiers::NONE {
        return Ok(());
    }
    let extra = modifiers.without(Modifiers::allowed_on(op.kind()));
    if extra == Modifiers::NONE {
        return Ok(());
    }
    Err(op.error(format_args!("cannot have {}", op.cx().spell_attr(op.cx().dialect_attr(extra)))))
}

fn var_type(op: Op<'_>, var: ValueId, var_type: Type) -> Result<()> {
    let repeats_pointer = var_type == op.ty(var) && pointer_like(op.cx(), var_type).is_some();
    op.ensure(!repeats_pointer, "must have as its `varType` what the variable points to, not the pointer's own type")
}

fn same_type(op: Op<'_>, var: ValueId, acc_var: ValueId) -> Result<()> {
    op.ensure(op.ty(var) == op.ty(acc_var), "must give the host's and the device's variable the same type")
}

/// Checks that an entry op names a recipe of this `kind`.
pub(in crate::acc) fn recipe<'a>(op: Op<'a>, kind: OpKind, symbols: &Symbols<'a>) -> Result<()> {
    let entry: DataEntry<'_> = op.cast().expect("the rules of entry ops");
    let (Some(reference), Some(name)) = (entry.attr("recipe"), entry.recipe()) else {
        return Err(entry.error("needs a `recipe`"));
    };
    let is_recipe = symbols.resolve(entry.cx(), reference).is_some_and(|recipe| recipe.kind() == kind);
    entry.ensure(is_recipe, format_args!("names `@{name}` as its recipe, but there is no such `{}`", kind.name()))
}
