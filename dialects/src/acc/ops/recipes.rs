//! Recipes: the code that makes, fills, combines and frees the private copies of one type.
//!
//! `init` takes the original variable and yields a copy. `copy`, `combiner` and `destroy` take two variables. Any
//! further arguments are bounds. A recipe that frees nothing has an empty `destroy` region.

use accolade_ir_core::schema::{One, Required, SymbolName, Traits};
use accolade_ir_core::{Type, ops};

use crate::acc::{ReductionOperator, verify};

const RECIPE: Traits = Traits::ISOLATED.union(Traits::SYMBOL).union(Traits::ALLOCATION_SCOPE);

ops! {
    /// makes and frees an uninitialised copy.
    PrivateRecipe = "acc.private.recipe" {
        attrs { sym_name: Required<SymbolName>, ty "type": Required<Type> }
        regions { init: One, destroy: One }
        .traits(RECIPE)
        .format(" $sym_name : $type%attributes init $init{ destroy $destroy}")
        .verify(verify::recipes::private)
    }

    /// makes a copy, fills it from the original, which is the first argument of `copy`, and frees it.
    FirstprivateRecipe = "acc.firstprivate.recipe" {
        attrs { sym_name: Required<SymbolName>, ty "type": Required<Type> }
        regions { init: One, copy: One, destroy: One }
        .traits(RECIPE)
        .format(" $sym_name : $type%attributes init $init copy $copy{ destroy $destroy}")
        .verify(verify::recipes::firstprivate)
    }

    /// makes a copy that holds the operator's identity, combines two copies into the first, and frees one.
    ReductionRecipe = "acc.reduction.recipe" {
        attrs {
            sym_name: Required<SymbolName>, ty "type": Required<Type>,
            operator "reductionOperator": Required<ReductionOperator>,
        }
        regions { init: One, combiner: One, destroy: One }
        .traits(RECIPE)
        .format(
            " $sym_name : $type%attributes reduction_operator $reductionOperator init $init combiner $combiner\
             { destroy $destroy}"
        )
        .verify(verify::recipes::reduction)
    }
}
