//! Ops on arrays as values, which have copy-in, copy-out meaning. flang emits them only without HLFIR.

use accolade_ir_core::ops;
use accolade_ir_core::schema::{Effect, Many, Maybe, One, Traits};

use crate::fir::constraints::*;

const ELEMENT_FORMAT: &str = " $array, $indices{ typeparams $type_params}%attrs : %signature";

ops! {
    /// Takes the value of an array or a section.
    ArrayLoad = "fir.array_load" {
        operands {
            source: One = ADDRESS_OR_BOX, shape: Maybe = SHAPE_OR_SHIFT, slice: Maybe = SLICE,
            type_params: Many = ANY_INTEGER,
        }
        results { array: One = ARRAY }
        .effects(&[(Effect::Read, "source")])
        .volatile_if(super::has_volatile_operand)
        .format(" $source{($shape)}{ [$slice]}{ typeparams $type_params}%attrs : %signature")
    }
    /// One element of an array value.
    ArrayElement = [
        /// Its value.
        FETCH = "fir.array_fetch",
        /// Its address.
        ACCESS = "fir.array_access",
    ] {
        operands { array: One = ARRAY, indices: Many = COORDINATE, type_params: Many = ANY_INTEGER }
        results { element: One }
        .traits(Traits::PURE)
        .format(ELEMENT_FORMAT)
    }
    /// An array value with one element replaced.
    ArrayUpdate = "fir.array_update" {
        operands { array: One = ARRAY, element: One, indices: Many = COORDINATE, type_params: Many = ANY_INTEGER }
        results { updated: One = ARRAY }
        .traits(Traits::PURE)
        .format(" $array, $element, $indices{ typeparams $type_params}%attrs : %signature")
    }
    /// The address of an element, and the array value that results from writing there.
    ArrayModify = "fir.array_modify" {
        operands { array: One = ARRAY, indices: Many = COORDINATE, type_params: Many = ANY_INTEGER }
        results { address: One = REF, updated: One = ARRAY }
        .traits(Traits::PURE)
        .format(ELEMENT_FORMAT)
    }
    /// The array value that results from writing through an address from `fir.array_access`.
    ArrayAmend = "fir.array_amend" {
        operands { array: One = ARRAY, address: One = REF }
        results { updated: One = ARRAY }
        .traits(Traits::PURE)
        .format(super::OPERANDS_AND_SIGNATURE)
    }
    /// Stores the changes between a loaded array value and an updated one.
    ArrayMergeStore = "fir.array_merge_store" {
        operands {
            original: One = ARRAY, updated: One = ARRAY, destination: One = ADDRESS_OR_BOX, slice: Maybe = SLICE,
            type_params: Many = ANY_INTEGER,
        }
        .effects(&[(Effect::Write, "destination")])
        .volatile_if(super::has_volatile_operand)
        .format(" $original, $updated to $destination{[$slice]}{ typeparams $type_params}%attrs : %type(operands)")
    }
}
