//! Filling the regions of a recipe through the interfaces of its type.

use accolade_ir_core::{Context, Loc, Symbols, Unit};

use super::{RecipeBuilder, RecipeSpec, Section, arithmetic};
use crate::acc::{Generated, MappableType, PointerLikeType, Purpose, RecipeScope, Unsupported, mappable, pointer_like};

/// The recipe `name`, and the declarations that its code needs.
pub(super) fn populate(
    cx: &Context,
    symbols: &Symbols<'_>,
    name: &str,
    spec: &RecipeSpec,
    loc: Loc,
) -> Generated<(Unit, Vec<Unit>)> {
    let mut scope = RecipeScope::new(spec.purpose, symbols);
    scope.may_be_absent = spec.may_be_absent;
    let recipe = RecipeBuilder::new(cx, name, spec, loc);
    let recipe = match (mappable(cx, spec.ty), pointer_like(cx, spec.ty)) {
        (Some(model), _) => from_mappable(recipe, model, &mut scope),
        (None, Some(model)) => from_pointer(cx, recipe, model, spec),
        (None, None) => Err(Unsupported::new("the type is neither mappable nor pointer-like")),
    };
    Ok((recipe?.finish(), scope.declarations))
}

fn from_mappable<'a>(
    recipe: RecipeBuilder<'a>,
    model: &dyn MappableType,
    scope: &mut RecipeScope<'_>,
) -> Generated<RecipeBuilder<'a>> {
    let mut needs_destroy = false;
    let recipe = recipe.init(|b, original, section| {
        let private = model.private_init(b, original, section, scope)?;
        needs_destroy = private.needs_free;
        Ok(private.value)
    })?;
    let recipe = match scope.purpose {
        Purpose::Private => recipe,
        Purpose::Firstprivate => {
            recipe.copy(|b, original, private, section| model.private_copy(b, original, private, section, scope))?
        }
        Purpose::Reduction(operator) => {
            recipe.combiner(|b, total, partial, section| model.combine(b, operator, total, partial, section, scope))?
        }
    };
    if needs_destroy { recipe.destroy(|b, _, private| model.private_destroy(b, private, scope)) } else { Ok(recipe) }
}

fn from_pointer<'a>(
    cx: &Context,
    recipe: RecipeBuilder<'a>,
    model: &dyn PointerLikeType,
    spec: &RecipeSpec,
) -> Generated<RecipeBuilder<'a>> {
    let pointee = spec.pointee.or_else(|| model.element_type(cx, spec.ty));
    let pointee = pointee.ok_or_else(|| Unsupported::new("nothing tells what it points to"))?;
    if spec.section != Section::Whole || spec.may_be_absent {
        return Err(Unsupported::new("only a mappable type can have a section or be absent"));
    }
    let mut needs_free = false;
    let recipe = recipe.init(|b, original, _| {
        let private = model.allocate(b, original, pointee)?;
        needs_free = private.needs_free;
        if let Purpose::Reduction(operator) = spec.purpose {
            let identity = arithmetic::identity(b, operator, pointee, arithmetic::Sign::Signed)?;
            model.store(b, identity, private.value)?;
        }
        Ok(private.value)
    })?;
    let recipe = match spec.purpose {
        Purpose::Private => recipe,
        Purpose::Firstprivate => recipe.copy(|b, original, private, _| model.copy(b, original, private, pointee))?,
        Purpose::Reduction(operator) => recipe.combiner(|b, total, partial, _| {
            let (left, right) = (model.load(b, total, pointee)?, model.load(b, partial, pointee)?);
            let combined = arithmetic::combine(b, operator, left, right, arithmetic::Sign::Signed)?;
            model.store(b, combined, total)
        })?,
    };
    if needs_free { recipe.destroy(|b, _, private| model.free(b, private, pointee)) } else { Ok(recipe) }
}
