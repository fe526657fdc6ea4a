//! Making bounds, entry ops and exit ops, and the table of which ops each clause becomes.

use accolade_ir_core::{Attr, Builder, Context, OpId, OpKind, OpState, Type, ValueId};

use super::{Bounds, CopyBack, DataClause, DataEntry, DataExit, Modifiers, pointer_like, types};

impl DataClause {
    /// The op that the clause starts with. The clauses of `exit data` and `update host` start with `acc.getdeviceptr`,
    /// except that `copyout` is taken to be on a construct.
    pub(crate) fn entry_op(self) -> OpKind {
        match self {
            Self::Copy | Self::Copyin | Self::CopyinReadonly => DataEntry::COPYIN,
            Self::Copyout | Self::CopyoutZero | Self::Create | Self::CreateZero => DataEntry::CREATE,
            Self::Present => DataEntry::PRESENT,
            Self::NoCreate => DataEntry::NOCREATE,
            Self::Attach => DataEntry::ATTACH,
            Self::Private => DataEntry::PRIVATE,
            Self::Firstprivate => DataEntry::FIRSTPRIVATE,
            Self::Reduction => DataEntry::REDUCTION,
            Self::Deviceptr => DataEntry::DEVICEPTR,
            Self::UpdateDevice => DataEntry::UPDATE_DEVICE,
            Self::UseDevice => DataEntry::USE_DEVICE,
            Self::DeviceResident => DataEntry::DEVICE_RESIDENT,
            Self::Link => DataEntry::LINK,
            Self::Cache | Self::CacheReadonly => DataEntry::CACHE,
            Self::Delete | Self::Detach | Self::Getdeviceptr | Self::UpdateHost | Self::UpdateSelf => {
                DataEntry::GETDEVICEPTR
            }
        }
    }

    /// The op that the clause ends with, if it has one.
    pub fn exit_op(self) -> Option<OpKind> {
        use DataClause::*;
        match self {
            Copy | Copyout | CopyoutZero => Some(DataExit::COPYOUT),
            Copyin | CopyinReadonly | Create | CreateZero | Present | NoCreate | DeviceResident | Delete => {
                Some(DataExit::DELETE)
            }
            Attach | Detach => Some(DataExit::DETACH),
            UpdateHost | UpdateSelf => Some(DataExit::UPDATE_HOST),
            Private | Firstprivate | Reduction | Deviceptr | Getdeviceptr | UpdateDevice | UseDevice | Link | Cache
            | CacheReadonly => None,
        }
    }

    /// The clause's name in the source, without modifiers.
    pub fn source_name(self) -> &'static str {
        match self {
            Self::CopyinReadonly => "copyin",
            Self::CopyoutZero => "copyout",
            Self::CreateZero => "create",
            Self::CacheReadonly => "cache",
            Self::DeviceResident => "device_resident",
            Self::Link => "link",
            Self::UpdateHost => "host",
            Self::UpdateSelf => "self",
            Self::UpdateDevice => "device",
            _ => &self.keyword()["acc_".len()..],
        }
    }
}

impl DataEntry<'_> {
    /// The exit op that ends what this op starts or finds, if one must.
    pub fn exit_op(self) -> Option<OpKind> {
        match self.clause() {
            DataClause::Reduction if self.kind() == DataEntry::COPYIN => Some(DataExit::COPYOUT),
            clause => clause.exit_op(),
        }
    }
}

/// One dimension of a section, to be made into a [`Bounds`]. It needs `upper` or `extent`.
#[derive(Clone, Copy, Debug, Default)]
pub struct BoundsSpec {
    /// The first element, counted from zero.
    pub lower: Option<ValueId>,
    /// The last element, counted from zero.
    pub upper: Option<ValueId>,
    /// The number of elements.
    pub extent: Option<ValueId>,
    /// The distance between two elements.
    pub stride: Option<ValueId>,
    /// Whether that distance is in bytes, and not in elements.
    pub stride_in_bytes: bool,
    /// The index of the dimension's first element in the source language.
    pub start: Option<ValueId>,
}

impl BoundsSpec {
    /// Inserts the op, and returns its result.
    pub fn build(self, b: &mut Builder<'_>) -> ValueId {
        let state = OpState::new(Bounds::KIND)
            .operands(Bounds::FIELDS.lower, self.lower)
            .operands(Bounds::FIELDS.upper, self.upper)
            .operands(Bounds::FIELDS.extent, self.extent)
            .operands(Bounds::FIELDS.stride, self.stride)
            .operands(Bounds::FIELDS.start, self.start)
            .attr(Bounds::FIELDS.stride_in_bytes, Attr::from(self.stride_in_bytes))
            .result(types::bounds_type(b.cx()));
        b.value(state)
    }
}

/// One variable in one data clause, to be made into a [`DataEntry`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EntrySpec {
    /// The op. At first it is the one that the clause starts with.
    pub kind: OpKind,
    /// The clause in the source.
    pub clause: DataClause,
    /// The host's variable.
    pub var: ValueId,
    /// What the variable holds. `None` asks [`PointerLikeType::pointee`](super::PointerLikeType::pointee), and
    /// failing that writes the type `none`.
    pub var_type: Option<Type>,
    /// The section; empty for the whole variable.
    pub bounds: Vec<ValueId>,
    /// The clause's modifiers.
    pub modifiers: Modifiers,
    /// Whether it changes the structured reference counter, as it does at first.
    pub structured: bool,
    /// Whether the compiler added the clause.
    pub implicit: bool,
    /// The variable as the source spells it.
    pub name: Option<String>,
    /// The symbol of the recipe of a private, first-private or reduction variable.
    pub recipe: Option<String>,
}

impl EntrySpec {
    /// A structured, explicit clause on the whole of `var`.
    pub fn new(clause: DataClause, var: ValueId) -> Self {
        Self {
            kind: clause.entry_op(),
            clause,
            var,
            var_type: None,
            bounds: Vec::new(),
            modifiers: Modifiers::NONE,
            structured: true,
            implicit: false,
            name: None,
            recipe: None,
        }
    }

    /// Inserts the op, and returns the device's variable.
    pub fn build(&self, b: &mut Builder<'_>) -> ValueId {
        let (cx, ty) = (b.cx(), b.ty(self.var));
        let implied = || pointer_like(cx, ty).map_or(Some(ty), |pointer| pointer.pointee(b, self.var));
        let var_type = self.var_type.or_else(implied).unwrap_or(Type::NONE);
        let f = DataEntry::FIELDS;
        let state = OpState::new(self.kind)
            .operand(f.var, self.var)
            .operands(f.bounds, self.bounds.iter().copied())
            .result(ty)
            .attr(f.var_type, cx.type_attr(var_type))
            .attr(f.clause, cx.dialect_attr(self.clause))
            .attr(f.modifiers, cx.dialect_attr(self.modifiers))
            .attr(f.structured, Attr::from(self.structured))
            .attr(f.implicit, Attr::from(self.implicit))
            .attr(f.var_name, self.name.as_deref().map(|name| cx.string_attr(name)));
        b.value(state.attr(f.recipe, self.recipe.as_deref().map(|name| cx.symbol_attr(name))))
    }
}

/// Inserts the exit op for the entry op whose result is `acc_var`, unless its clause has none. The exit op repeats the
/// entry op's variable, clause, bounds, modifiers, name and queue.
pub fn build_exit(b: &mut Builder<'_>, acc_var: ValueId) -> Option<OpId> {
    let state = exit_state(b.cx(), DataEntry::defining(b, acc_var)?)?;
    Some(b.insert(state))
}

fn exit_state(cx: &Context, entry: DataEntry<'_>) -> Option<OpState> {
    let (kind, clause, modifiers) = (entry.exit_op()?, entry.clause(), entry.modifiers());
    let copies_back = kind == DataExit::COPYOUT || kind == DataExit::UPDATE_HOST;
    let f = CopyBack::FIELDS;
    let mut state = OpState::new(kind).operand(f.acc_var, entry.acc_var());
    if copies_back {
        state = state.operand(f.var, entry.var()).attr(f.var_type, entry.attr(f.var_type));
    }
    state.add_operands(f.bounds, entry.bounds().iter().copied());
    state.add_operands(f.async_operands, entry.async_operands().iter().copied());
    for name in [f.async_device_types, f.async_only, f.structured, f.implicit, f.var_name] {
        state = state.attr(name, entry.attr(name));
    }
    let clause = if clause == DataClause::Reduction { DataClause::Copy } else { clause };
    let foreign_modifiers = modifiers.without(Modifiers::allowed_on(kind));
    state.set_attr(f.clause, cx.dialect_attr(clause));
    state.set_attr(f.modifiers, cx.dialect_attr(modifiers.without(foreign_modifiers)));
    Some(state)
}
