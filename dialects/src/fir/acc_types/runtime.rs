//! Calls to flang's runtime, which alone knows the components of polymorphic and recursive types.

use accolade_ir_core::{Builder, Type, Unit, ValueId};

use crate::acc::RecipeScope;
use crate::fir::{self, build};
use crate::{arith, func};

/// Gives the data of `variable` its default initial value.
pub(super) fn initialize(b: &mut Builder<'_>, variable: ValueId, scope: &mut RecipeScope<'_>) {
    let [file, line] = no_position(b);
    let arguments = [untyped(b, variable), file, line];
    call(b, "_FortranAInitialize", &arguments, scope);
}

/// Allocates each allocatable component of `private` that is allocated in `original`, with the same bounds.
pub(super) fn allocate_components(
    b: &mut Builder<'_>,
    private: ValueId,
    original: ValueId,
    scope: &mut RecipeScope<'_>,
) {
    let [file, line] = no_position(b);
    let arguments = [untyped(b, private), untyped(b, original), file, line];
    call(b, "_FortranAInitializeClone", &arguments, scope);
}

/// A descriptor like `original` for a copy of its bytes on the heap.
pub(super) fn duplicate(b: &mut Builder<'_>, original: ValueId, scope: &mut RecipeScope<'_>) -> ValueId {
    let (cx, [file, line]) = (b.cx(), no_position(b));
    let copy = build::alloca(b, b.ty(original), &[], &[]);
    let result = build::convert(b, copy, fir::ref_type(cx, fir::box_type(cx, Type::NONE)));
    let arguments = [result, untyped(b, original), file, line];
    call(b, "_FortranACopyInAssign", &arguments, scope);
    build::load(b, copy)
}

/// Frees the allocatable components of `variable` at every depth. It calls no final procedure, which could free what a
/// pointer component shares with the original.
pub(super) fn free_components(b: &mut Builder<'_>, variable: ValueId, scope: &mut RecipeScope<'_>) {
    let arguments = [untyped(b, variable)];
    call(b, "_FortranADestroyWithoutFinalization", &arguments, scope);
}

fn untyped(b: &mut Builder<'_>, descriptor: ValueId) -> ValueId {
    build::convert(b, descriptor, fir::box_type(b.cx(), Type::NONE))
}

/// The file and line for the runtime's messages. A recipe serves many lines, so it names none.
fn no_position(b: &mut Builder<'_>) -> [ValueId; 2] {
    [build::zero_bits(b, fir::ref_type(b.cx(), Type::I8)), arith::int(b, 0, Type::I32)]
}

fn call(b: &mut Builder<'_>, name: &str, arguments: &[ValueId], scope: &mut RecipeScope<'_>) {
    let cx = b.cx();
    let inputs: Vec<_> = arguments.iter().map(|&argument| b.ty(argument)).collect();
    let mut declaration = Unit::new(cx);
    func::declare(&mut Builder::top_level(cx, &mut declaration, b.loc()), name, cx.function_type(&inputs, &[]));
    scope.declarations.push(declaration);
    build::call(b, name, arguments, &[]);
}
