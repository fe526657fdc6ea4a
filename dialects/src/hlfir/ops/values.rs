//! Making, querying and freeing expressions.

use accolade_ir_core::schema::Effect::{Allocate, Free, Read};
use accolade_ir_core::schema::{BOOL, Flag, INDEX, Label, Many, Maybe, One, Optional, Required, Traits};
use accolade_ir_core::{Attr, ops};

use crate::fir::VariableFlags;
use crate::fir::constraints::{ANY_INTEGER, SHAPE, SHAPE_OR_SHIFT};
use crate::hlfir::types::{ENTITY, EXPR, EXTENTS, STORAGE, VALUE, VARIABLE};
use crate::hlfir::verify;

ops! {
    /// puts a value in memory until the matching [`EndAssociate`].
    Associate = "hlfir.associate" {
        operands { source: One = VALUE, shape: Maybe = SHAPE_OR_SHIFT, type_params: Many = ANY_INTEGER }
        results { variable: One = VARIABLE, base: One = STORAGE, must_free: One = BOOL }
        attrs { uniq_name: Optional<Label>, flags "fortran_attrs": Optional<VariableFlags> }
        .effects(&[(Allocate, "")])
        .format(" $source{($shape)}{ typeparams $type_params}%attrs : %signature")
    }

    /// ends the life of the variable that an [`Associate`] made.
    EndAssociate = "hlfir.end_associate" {
        operands { var: One = STORAGE, must_free: One = BOOL }
        .effects(&[(Free, "")])
        .format(" $var, $must_free%attrs : %type(operands)")
    }

    /// the value that a variable has now. With `must_free` the expression takes over the variable's memory.
    AsExpr = "hlfir.as_expr" {
        operands { var: One = VARIABLE, must_free: Maybe = BOOL }
        results { expr: One = EXPR }
        .effects(&[(Allocate, "expr"), (Read, "var")])
        .format(" $var{ move $must_free}%attrs : %signature")
    }

    /// Fortran's parentheses, across which arithmetic is not regrouped.
    NoReassoc = "hlfir.no_reassoc" {
        operands { input: One = ENTITY }
        results { output: One = ENTITY }
        .traits(Traits::PURE.union(Traits::SAME_TYPE))
        .format(" $input%attrs : %type(input)")
    }

    /// an array whose elements the body yields, given their indices counted from one.
    Elemental = "hlfir.elemental" {
        operands { shape: One = SHAPE, mold: Maybe, type_params: Many = ANY_INTEGER }
        results { expr: One = EXPR }
        attrs { unordered: Flag }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS.union(Traits::SINGLE_BLOCK))
        .effects(&[(Allocate, "")])
        .format(" $shape{ mold $mold}{ typeparams $type_params}{ unordered$unordered}%attrs : %signature $body")
        .verify(|op, _| verify::elemental(op))
    }

    /// ends the body of an [`Elemental`].
    YieldElement = "hlfir.yield_element" {
        operands { element: One }
        .traits(Traits::PURE.union(Traits::TERMINATOR))
        .parents(&["hlfir.elemental"])
        .format(" $element%attrs : %type(element)")
    }

    /// one element of an array expression.
    Apply = "hlfir.apply" {
        operands { expr: One = EXPR, indices: Many = INDEX, type_params: Many = ANY_INTEGER }
        results { element: One = VALUE }
        .traits(Traits::PURE)
        .format(" $expr,{ $indices}{ typeparams $type_params}%attrs : %signature")
    }

    /// the value that the body writes to the memory that it is given.
    EvaluateInMemory = "hlfir.eval_in_mem" {
        operands { shape: Maybe = EXTENTS, type_params: Many = ANY_INTEGER }
        results { expr: One = EXPR }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS)
        .implicit_terminator("fir.end")
        .format("{ shape $shape}{ typeparams $type_params}%attrs : %signature $body")
        .verify_parts(verify::evaluate_in_memory)
    }

    /// marks the last use of an expression.
    Destroy = "hlfir.destroy" {
        operands { expr: One = EXPR }
        attrs { finalize: Flag }
        .effects(&[(Free, "")])
        .format(" $expr{ finalize$finalize}%attrs : %type(expr)")
        .verify_parts(verify::destroy)
    }

    /// the shape of an array expression.
    ShapeOf = "hlfir.shape_of" {
        operands { expr: One = EXPR }
        results { shape: One = EXTENTS }
        .traits(Traits::PURE)
        .format(" $expr%attrs : %signature")
        .verify_parts(verify::shape_of)
    }

    /// one extent of a shape, counted from zero.
    GetExtent = "hlfir.get_extent" {
        operands { shape: One = EXTENTS }
        results { extent: One = INDEX }
        attrs { dim: Required<Attr> }
        .traits(Traits::PURE)
        .format(" $shape%attrs : %signature")
        .verify_parts(verify::get_extent)
    }

    /// the length of a character expression.
    GetLength = "hlfir.get_length" {
        operands { expr: One = EXPR }
        results { length: One = INDEX }
        .traits(Traits::PURE)
        .format(" $expr%attrs : %signature")
    }
}
