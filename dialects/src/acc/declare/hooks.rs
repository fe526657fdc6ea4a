//! The functions that keep the device in step with a declared allocatable.

use accolade_ir_core::{Builder, Context, Loc, Op, OpState, Result, Type, Unit, ValueId};

use super::{GlobalSpec, close, open};
use crate::acc::{DataClause, DataEntry, EntrySpec, build_exit};
use crate::func;

/// What `declare` needs to know about variables whose data comes and goes, and which a descriptor stands for. Register
/// an implementation with [`Registry::add_implementation`](accolade_ir_core::Registry::add_implementation).
pub trait Allocatable: Sync {
    /// Whether a value of `ty` is the address of such a descriptor.
    fn is_descriptor(&self, cx: &Context, ty: Type) -> bool;

    /// A name for the local variable `var` that no other variable of the program has.
    fn unique_name<'a>(&self, unit: &'a Unit, var: ValueId) -> Option<&'a str>;
}

fn allocatable(cx: &Context, ty: Type) -> Option<&'static dyn Allocatable> {
    cx.registry().implementations::<dyn Allocatable>().iter().copied().find(|model| model.is_descriptor(cx, ty))
}

pub(super) fn is_descriptor(cx: &Context, ty: Type) -> bool {
    allocatable(cx, ty).is_some()
}

/// What the names of the hooks of the local variable `var` start with, if it is an allocatable.
pub fn local_hook_prefix(unit: &Unit, var: ValueId) -> Option<&str> {
    allocatable(unit.cx(), unit.ty(var))?.unique_name(unit, var)
}

/// A function that the [`DeclareAction`](crate::acc::DeclareAction) of an allocation or deallocation names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hook {
    /// Maps the data that was just allocated.
    PostAlloc,
    /// Unmaps the data that is about to be freed.
    PreDealloc,
    /// Refreshes the device's descriptor.
    PostDealloc,
}

impl Hook {
    const ALL: [Self; 3] = [Self::PostAlloc, Self::PreDealloc, Self::PostDealloc];

    /// The hooks that an allocatable in `clause` has. A clause with no exit op has nothing to undo.
    pub fn for_clause(clause: DataClause) -> &'static [Self] {
        if clause.exit_op().is_some() { &Self::ALL } else { &[Self::PostAlloc] }
    }

    /// Which hook `function` is, going by the end of its name, as in `x_acc_declare_post_alloc`.
    pub fn of(function: Op<'_>) -> Option<Self> {
        let name = function.symbol_name()?;
        Self::ALL.into_iter().find(|hook| name.ends_with(hook.suffix()))
    }

    /// The hook's name, for a global's symbol or a [`local_hook_prefix`].
    pub fn symbol(self, prefix: &str) -> String {
        format!("{prefix}{}", self.suffix())
    }

    fn suffix(self) -> &'static str {
        match self {
            Self::PostAlloc => "_acc_declare_post_alloc",
            Self::PreDealloc => "_acc_declare_pre_dealloc",
            Self::PostDealloc => "_acc_declare_post_dealloc",
        }
    }

    /// Makes the hook for `global`, which takes no argument; or nothing, if that is not an allocatable.
    ///
    /// # Errors
    /// Those of [`GlobalSpec::constructor`].
    pub fn for_global(self, spec: &GlobalSpec<'_>, global: Op<'_>) -> Result<Option<Unit>> {
        let (cx, (model, symbol)) = (global.cx(), spec.check(global)?);
        let has_hooks = model.address(global).get_results().any(|ty| is_descriptor(cx, ty));
        Ok(has_hooks.then(|| self.function(cx, global.loc(), symbol, &[], |b, _| spec.variable(b, model, global))))
    }

    /// Makes the hook for the local variable of `entry`, which takes its address; or nothing, if that is not an
    /// allocatable.
    pub fn for_local(self, entry: DataEntry<'_>) -> Option<Unit> {
        let prefix = local_hook_prefix(entry.unit(), entry.var())?;
        let variable = |_: &mut Builder<'_>, arguments: &[ValueId]| EntrySpec {
            modifiers: entry.modifiers(),
            name: entry.var_name().map(str::to_owned),
            ..EntrySpec::new(entry.clause(), arguments[0])
        };
        Some(self.function(entry.cx(), entry.loc(), prefix, &[entry.ty(entry.var())], variable))
    }

    fn function(
        self,
        cx: &Context,
        loc: Loc,
        prefix: &str,
        parameters: &[Type],
        variable: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> EntrySpec,
    ) -> Unit {
        let mut unit = Unit::new(cx);
        let mut b = Builder::top_level(cx, &mut unit, loc);
        let (body, ()) = b.region(parameters, |b, arguments| {
            let variable = EntrySpec { implicit: self != Self::PreDealloc, ..variable(b, arguments) };
            match self {
                Self::PostAlloc => open(b, variable),
                Self::PostDealloc => _ = close(b, variable),
                Self::PreDealloc => {
                    let acc_var = close(b, variable);
                    build_exit(b, acc_var);
                }
            }
            b.insert(OpState::new(func::Return::KIND));
        });
        let function = OpState::new(func::Func::KIND)
            .attr(func::Func::FIELDS.sym_name, cx.string_attr(&self.symbol(prefix)))
            .attr(func::Func::FIELDS.sym_visibility, cx.string_attr("private"))
            .attr(func::Func::FIELDS.function_type, cx.type_attr(cx.function_type(parameters, &[])))
            .body(body);
        b.insert(function);
        unit
    }
}
