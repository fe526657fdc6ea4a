//! The names that Fortran programmers and flang give to variables and recipes.

use std::fmt::Write;

use accolade_ir_core::{Context, Op, Signedness, Type, TypeData, Unit, ValueId};

use super::provenance::{self, Declaration};
use crate::acc::support::push_spelling;
use crate::acc::{DefaultSupport, LONGEST_DERIVATION, OpenAccSupport, RecipeSpec, Storage};
use crate::fir::{self, FirType};
use crate::{arith, hlfir};

/// The [`OpenAccSupport`] for FIR and HLFIR, which `acc-initialize-fir-analyses` installs. It spells variables as the
/// source does (`grid%u`, `a(i, 2)`), names recipes as flang does, and sees through declarations and descriptors.
#[derive(Clone, Copy, Debug, Default)]
pub struct FortranSupport;

impl OpenAccSupport for FortranSupport {
    fn variable_name(&self, unit: &Unit, var: ValueId) -> String {
        Speller { unit, steps_left: LONGEST_DERIVATION }.spell(var)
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
        provenance::storage(unit, var)
    }
}

/// The source's name in a unique name such as `_QMoceanFstepEdepth`, whose parts each start with capitals.
fn demangle(name: &str) -> &str {
    match (name.strip_prefix("_QQ"), name.strip_prefix("_Q")) {
        (Some(generated), _) => generated,
        (_, Some(parts)) => parts.rsplit(|letter: char| letter.is_ascii_uppercase()).next().unwrap_or(name),
        _ => name,
    }
}

struct Speller<'a> {
    unit: &'a Unit,
    steps_left: usize,
}

impl<'a> Speller<'a> {
    fn spell(&mut self, var: ValueId) -> String {
        self.steps_left = self.steps_left.saturating_sub(1);
        let op = self.unit.defining_op(var).filter(|_| self.steps_left > 0);
        op.and_then(|op| self.spell_result(op)).unwrap_or_else(|| DefaultSupport.variable_name(self.unit, var))
    }

    fn spell_result(&mut self, op: Op<'a>) -> Option<String> {
        if let Some(name) = own_name(op) {
            return Some(demangle(name).to_owned());
        }
        let Some(&base) = op.operands().first() else {
            return arith::constant_int(self.unit, op.result()).map(|value| value.to_string());
        };
        if let Some(component) = component_name(op) {
            return Some(format!("{}%{component}", self.spell(base)));
        }
        if op.is::<hlfir::Designate>() || op.is::<fir::ArrayCoor>() {
            return Some(self.subscripted(base, op.operand_group("indices")));
        }
        let keeps_name =
            op.is::<fir::Embox>() || op.is::<fir::Rebox>() || op.is::<fir::BoxAddr>() || op.is::<fir::Load>();
        (keeps_name || provenance::is_cast(op)).then(|| self.spell(base))
    }

    fn subscripted(&mut self, array: ValueId, indices: &[ValueId]) -> String {
        let name = self.spell(array);
        if name.is_empty() || indices.is_empty() {
            return name;
        }
        let known_or_open = |index: String| if index.is_empty() { "?".into() } else { index };
        let indices: Vec<_> = indices.iter().map(|&index| known_or_open(self.spell(index))).collect();
        format!("{name}({})", indices.join(", "))
    }
}

fn own_name(op: Op<'_>) -> Option<&str> {
    let cx = op.cx();
    let name = if op.is::<fir::Alloca>() || op.is::<fir::AllocMem>() {
        cx.as_str(op.attr("bindc_name").or_else(|| op.attr("uniq_name"))?)?
    } else if op.is::<fir::AddressOf>() {
        cx.as_symbol(op.attr("symbol")?)?
    } else {
        Declaration::of(op)?.uniq_name()
    };
    Some(name).filter(|name| !name.is_empty())
}

fn component_name(op: Op<'_>) -> Option<&str> {
    if let Some(designate) = op.cast::<hlfir::Designate>() {
        return designate.component();
    }
    let (cx, coordinates) = (op.cx(), op.cast::<fir::CoordinateOf>()?);
    let record = fir::as_record(cx, fir::scalar_type(cx, op.ty(coordinates.base())))?;
    let position = usize::try_from(*coordinates.field_indices()?.first()?).ok()?;
    Some(&record.components().get(position)?.name)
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
