//! Naming variables and their parts, and assigning to them.

use accolade_ir_core::Attr;
use accolade_ir_core::ops;
use accolade_ir_core::schema::Effect::{Allocate, Free, Read, Write};
use accolade_ir_core::schema::{BOOL, DenseArray, Flag, Label, Many, Maybe, One, Optional, Required, Str, Traits};

use crate::common::VIEW;
use crate::fir::VariableFlags;
use crate::fir::constraints::{ADDRESS, ADDRESS_OR_BOX, ANY_INTEGER, BOX, DUMMY_SCOPE, SHAPE, SHAPE_OR_SHIFT};
use crate::hlfir::types::{ENTITY, STORAGE, VARIABLE};
use crate::hlfir::{syntax, verify};

ops! {
    /// gives memory a name, bounds and attributes. `variable` carries the bounds and lengths in its type or descriptor;
    /// `base` has the type of `memref`.
    Declare = "hlfir.declare" {
        operands {
            memref: One = STORAGE, shape: Maybe = SHAPE_OR_SHIFT, type_params: Many = ANY_INTEGER,
            dummy_scope: Maybe = DUMMY_SCOPE, storage: Maybe = ADDRESS,
        }
        results { variable: One = VARIABLE, base: One = STORAGE }
        attrs {
            storage_offset: Required<u64> = "0 : ui64",
            uniq_name: Required<Label>,
            flags "fortran_attrs": Optional<VariableFlags>,
            data_attr: Optional<Attr>,
            skip_rebox: Flag,
            dummy_arg_no: Optional<u32>,
        }
        .effects(&[(Allocate, "")])
        .format(
            " $memref{($shape)}{ typeparams $type_params}{ dummy_scope $dummy_scope{ arg $dummy_arg_no}}\
             { storage($storage[$storage_offset])}{ skip_rebox$skip_rebox}%attrs : %signature"
        )
        .interfaces(&[&VIEW])
        .verify_parts(verify::declare)
    }

    /// a part of a variable: a component, then elements, then a substring or half of a complex number. Each subscript
    /// takes one of `indices`, or three if it is a triplet.
    Designate = "hlfir.designate" {
        operands {
            memref: One = VARIABLE, component_shape: Maybe = SHAPE_OR_SHIFT, indices: Many = ANY_INTEGER,
            substring: Many = ANY_INTEGER, shape: Maybe = SHAPE_OR_SHIFT, type_params: Many = ANY_INTEGER,
        }
        results { part: One = VARIABLE }
        attrs {
            component: Optional<Str>,
            is_triplet: Required<DenseArray<1>>,
            imaginary "complex_part": Optional<bool>,
            flags "fortran_attrs": Optional<VariableFlags>,
        }
        .traits(Traits::PURE)
        .format(
            " $memref{\\{$component\\}}{ <$component_shape>} %subscripts{ substr $substring} %complex_part\
             { shape $shape}{ typeparams $type_params}%attrs : %signature"
        )
        .customs(&[syntax::SUBSCRIPTS, syntax::COMPLEX_PART])
        .interfaces(&[&VIEW])
        .verify_parts(verify::designate)
    }

    /// the part of a record that belongs to a type which its own extends.
    ParentComponent = "hlfir.parent_comp" {
        operands { memref: One = VARIABLE, shape: Maybe = SHAPE, type_params: Many = ANY_INTEGER }
        results { part: One = VARIABLE }
        .effects(&[(Read, "memref")])
        .format(" $memref{ shape $shape}{ typeparams $type_params}%attrs : %signature")
        .interfaces(&[&VIEW])
        .verify_parts(verify::parent_component)
    }

    /// Fortran's intrinsic assignment. The two sides may overlap.
    Assign = "hlfir.assign" {
        operands { rhs: One = ENTITY, lhs: One = VARIABLE }
        attrs { realloc: Flag, keeps_length "keep_lhs_length_if_realloc": Flag, temporary_lhs: Flag }
        .effects(&[(Read, "rhs"), (Write, "lhs")])
        .format(
            " $rhs to $lhs{ realloc$realloc}{ keep_lhs_len$keep_lhs_length_if_realloc}{ temporary_lhs$temporary_lhs}\
             %attrs : %type(operands)"
        )
        .verify_parts(verify::assign)
    }

    /// `null()` with no mold.
    Null = "hlfir.null" {
        results { address: One = VARIABLE }
        .traits(Traits::PURE)
        .format(" %type(address)%attrs")
    }

    /// yields `var` if it is contiguous and else a contiguous copy, whose descriptor it stores at `temporary`.
    CopyIn = "hlfir.copy_in" {
        operands { var: One = BOX, temporary: One = ADDRESS, is_present: Maybe = BOOL }
        results { contiguous: One = BOX, was_copied: One = BOOL }
        .effects(&[(Allocate, ""), (Read, "var"), (Write, "temporary")])
        .format(" $var to $temporary{ handle_optional $is_present}%attrs : %signature")
    }

    /// frees the copy that a [`CopyIn`] made, after writing it back to `var` if that is given.
    CopyOut = "hlfir.copy_out" {
        operands { temporary: One = ADDRESS_OR_BOX, was_copied: One = BOOL, var: Maybe = BOX }
        .effects(&[(Free, ""), (Read, "temporary"), (Write, "var")])
        .format(" $temporary, $was_copied{ to $var}%attrs : %signature")
    }
}
