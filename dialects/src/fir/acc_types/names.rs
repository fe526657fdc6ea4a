//! The names that Fortran programmers and flang give to variables and recipes.

use std::fmt::Write;

use accolade_ir_core::{Context, Op, Signedness, Type, TypeData, Unit, ValueId};

use super::provenance;
use crate::acc::support::push_spelling;
use crate::acc::{DefaultSupport, OpenAccSupport, Recipe, RecipeSpec, Storage};
use crate::arith;
use crate::fir::{self, FirType, Place, StepKind, mangle};

/// The [`OpenAccSupport`] for FIR and HLFIR, which `acc-initialize-fir-analyses` installs. It spells variables as the
/// source does (`grid%u`, `a(i, 2)`), names recipes as flang does, and sees through declarations and descriptors.
#[derive(Clone, Copy, Debug, Default)]
pub struct FortranSupport;

impl OpenAccSupport for FortranSupport {
    fn variable_name(&self, unit: &Unit, var: ValueId) -> String {
        Speller { unit, variables_left: MOST_VARIABLES }.spell(var)
    }

    fn recipe_name(&self, cx: &Context, spec: &RecipeSpec) -> String {
        let mut name = spec.name_prefix();
        let mut rest = Some(spec.ty);
        while let Some(ty) = rest {
            rest = push_layer(&mut name, cx, ty);
        }
        name
    }

    fn storage(&self, unit: &Unit, var: ValueId) -> Option<Storage> {
        let is_foreign = FirType::of(unit.cx(), unit.ty(var)).is_none();
        provenance::storage(unit, var).or_else(|| is_foreign.then(|| DefaultSupport.storage(unit, var))?)
    }
}

/// Whether `recipe` is for a FIR type and is named as flang names its own. Any other was written by hand.
pub fn is_flang_recipe(recipe: Recipe<'_>) -> bool {
    let name = recipe.symbol_name().unwrap_or_default();
    let has_prefix = ["privatization_", "firstprivatization_", "reduction_"].iter().any(|it| name.starts_with(it));
    has_prefix && FirType::of(recipe.cx(), recipe.var_type()).is_some()
}

/// A name spells out this many variables at most. Subscripts can share subscripts, which doubles it at each level.
const MOST_VARIABLES: usize = 256;

struct Speller<'a> {
    unit: &'a Unit,
    variables_left: usize,
}

impl Speller<'_> {
    fn spell(&mut self, var: ValueId) -> String {
        let Some(left) = self.variables_left.checked_sub(1) else { return String::new() };
        self.variables_left = left;
        let place = Place::of(self.unit, var);
        let named = place.steps.iter().enumerate().rev().find_map(|(position, step)| match step.kind {
            StepKind::Declare(declaration) => Some((mangle::source_name(declaration.uniq_name()), position + 1)),
            StepKind::Clause(entry) => Some((entry.var_name().unwrap_or_default(), position + 1)),
            _ => None,
        });
        let (name, start) =
            named.map_or_else(|| (self.spell_root(&place), 0), |(name, start)| (name.to_owned(), start));
        place.steps[start..].iter().fold(name, |name, step| match (step.component(), step.kind) {
            (Some(component), _) => format!("{name}%{component}"),
            (_, StepKind::Designate(part)) => self.subscripted(name, part.indices()),
            (_, StepKind::Coordinate(op)) => match op.cast::<fir::ArrayCoor>() {
                Some(element) => self.subscripted(name, element.indices()),
                None => String::new(),
            },
            _ => name,
        })
    }

    /// The root of a subscript is a constant, or is loaded from a variable.
    fn spell_root(&mut self, place: &Place<'_>) -> String {
        if let Some(load) = place.origin().and_then(Op::cast::<fir::Load>) {
            return self.spell(load.address());
        }
        let name = place.origin().and_then(own_name).map(|name| mangle::source_name(name).to_owned());
        let constant = || Some(arith::constant_int(self.unit, place.root)?.to_string());
        name.or_else(constant).unwrap_or_else(|| DefaultSupport.variable_name(self.unit, place.root))
    }

    fn subscripted(&mut self, array: String, indices: &[ValueId]) -> String {
        if array.is_empty() || indices.is_empty() {
            return array;
        }
        let known_or_open = |index: String| if index.is_empty() { "?".into() } else { index };
        let indices: Vec<_> = indices.iter().map(|&index| known_or_open(self.spell(index))).collect();
        format!("{array}({})", indices.join(", "))
    }
}

fn own_name(op: Op<'_>) -> Option<&str> {
    let on_stack = op.cast::<fir::Alloca>().and_then(|it| it.bindc_name().or(it.uniq_name()));
    let on_heap = || op.cast::<fir::AllocMem>().and_then(|it| it.bindc_name().or(it.uniq_name()));
    on_stack.or_else(on_heap).or_else(|| op.cast().map(fir::AddressOf::symbol)).filter(|name| !name.is_empty())
}

/// Appends flang's short name for the outermost layer of `ty`, and returns the type inside that layer, if any.
fn push_layer(name: &mut String, cx: &Context, ty: Type) -> Option<Type> {
    let (word, inner) = match FirType::of(cx, ty) {
        Some(&FirType::Ref { pointee, .. }) => ("ref_", pointee),
        Some(&FirType::Ptr(pointee)) => ("ptr_", pointee),
        Some(&FirType::Heap(pointee)) => ("heap_", pointee),
        Some(&FirType::LlvmPtr(pointee)) => ("llvmptr_", pointee),
        Some(&FirType::Box { element, .. }) => ("box_", element),
        Some(&FirType::Class { element, .. }) => ("class_", element),
        Some(FirType::Array { shape, element, .. }) => {
            for extent in shape.iter().flatten() {
                _ = write!(name, "{}x", extent.map_or("U".into(), |extent| extent.to_string()));
            }
            ("", *element)
        }
        _ => {
            push_scalar(name, cx, ty);
            return None;
        }
    };
    name.push_str(word);
    Some(inner)
}

fn push_scalar(name: &mut String, cx: &Context, ty: Type) {
    let bits = |kind: u32| u64::from(kind) * 8;
    _ = match (cx.type_data(ty), FirType::of(cx, ty)) {
        (TypeData::Index, _) => write!(name, "idx"),
        (TypeData::Int { width, signedness: Signedness::Unsigned }, _) => write!(name, "i{width}"),
        (&TypeData::Complex(part), _) if let Some(kind) = cx.float_kind(part) => write!(name, "z{}", kind.width()),
        (TypeData::Float(kind), _) => write!(name, "f{}", kind.width()),
        (_, Some(&FirType::Logical { kind })) => write!(name, "l{}", bits(kind)),
        (_, Some(&FirType::Char { kind, len: Some(1) })) => write!(name, "c{}", bits(kind)),
        (_, Some(&FirType::Char { kind, len: Some(len) })) => write!(name, "c{}x{len}", bits(kind)),
        (_, Some(&FirType::Char { kind, len: None })) => write!(name, "c{}xU", bits(kind)),
        (_, Some(FirType::Record(record))) => write!(name, "rec_{}", record.name()),
        _ => return push_spelling(name, cx, ty),
    };
}
