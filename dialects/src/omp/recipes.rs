//! The symbols that say how a variable is made private, reduced or mapped.

use accolade_ir_core::schema::{Many, One, Optional, Required, SymbolName};
use accolade_ir_core::{Op, RegionId, Result, Symbols, Traits, Type, ops};

use super::attrs::Sharing;
use crate::common::YIELDS;

const RECIPE: Traits = Traits::SYMBOL.union(Traits::ISOLATED);

ops! {
    /// How to make, fill and free a private copy of a variable.
    Private = "omp.private" {
        attrs { sym_name: Required<SymbolName>, ty "type": Required<Type>, data_sharing_type: Required<Sharing> }
        regions { init: One, copy: One, dealloc: One }
        .traits(RECIPE)
        .format(" \\{type = $data_sharing_type\\} $sym_name : $type{ init $init}{ copy $copy}{ dealloc $dealloc}%attrs")
        .verify(verify_private)
    }

    /// How to start and combine the partial results of a reduction.
    DeclareReduction = "omp.declare_reduction" {
        attrs { sym_name: Required<SymbolName>, ty "type": Required<Type>, byref_element_type: Optional<Type> }
        regions { alloc: One, init: One, combiner: One, atomic: One, cleanup: One, data_ptr_ptr: One }
        .traits(RECIPE)
        .format(" $sym_name : $type%attributes{ alloc $alloc} init $init combiner $combiner\
            { atomic $atomic}{ cleanup $cleanup}{ data_ptr_ptr $data_ptr_ptr}")
        .verify(verify_reduction)
    }

    /// How to map a variable of a type.
    DeclareMapper = "omp.declare_mapper" {
        attrs { sym_name: Required<SymbolName>, ty "type": Required<Type> }
        regions { body: One }
        .traits(RECIPE.union(Traits::SINGLE_BLOCK))
        .format(" $sym_name : $type $body%attrs")
    }

    /// Ends a [`DeclareMapper`] with the mappings that it makes.
    MapperInfo = "omp.declare_mapper.info" {
        operands { map_vars: Many }
        .traits(Traits::TERMINATOR)
        .format(concat!(clauses!(map_entries), "%attrs"))
        .parents(&["omp.declare_mapper"])
    }

    /// Ends a loop's body, an atomic update, or a region of a recipe.
    Yield = "omp.yield" {
        operands { values: Many }
        .traits(YIELDS)
        .format("{($values : %type(values))}%attrs")
        .parents(&["omp.atomic.update", "omp.declare_reduction", "omp.loop_nest", "omp.private"])
    }
}

/// Checks that the region `name` takes `count` arguments, unless it is empty.
fn verify_arity(op: Op<'_>, name: &str, region: RegionId, count: usize) -> Result<()> {
    let fits = op.unit().entry_block(region).is_none_or(|block| op.unit().arguments(block).len() == count);
    op.ensure(fits, format_args!("needs {count} block arguments in its `{name}` region"))
}

fn verify_private(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let recipe = Private(op);
    let copies = op.unit().entry_block(recipe.copy()).is_some();
    let is_first = recipe.data_sharing_type() == Sharing::FirstPrivate;
    op.ensure(copies == is_first, "needs a `copy` region if it is `firstprivate`, and only then")?;
    verify_arity(op, "init", recipe.init(), 2)?;
    verify_arity(op, "copy", recipe.copy(), 2)?;
    verify_arity(op, "dealloc", recipe.dealloc(), 1)
}

fn verify_reduction(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (recipe, is_filled) = (DeclareReduction(op), |region| op.unit().entry_block(region).is_some());
    op.ensure(is_filled(recipe.init()) && is_filled(recipe.combiner()), "needs an `init` and a `combiner` region")?;
    verify_arity(op, "init", recipe.init(), 1 + usize::from(is_filled(recipe.alloc())))?;
    verify_arity(op, "combiner", recipe.combiner(), 2)?;
    verify_arity(op, "atomic", recipe.atomic(), 2)?;
    verify_arity(op, "cleanup", recipe.cleanup(), 1)
}
