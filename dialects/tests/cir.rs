//! The sizes and recipes of the sections that clang's clauses name.

use accolade_dialects::acc::{self, DataEntry, DefaultSupport, Purpose, RecipeSpec, Recipes, ReductionOperator, Span};
use accolade_dialects::dlti::DataLayout;
use accolade_ir_core::{Loc, Module, Op, Source};

const DOUBLES: &str = "!cir.ptr<!cir.double>";

/// A module with one clause on a local variable. Its `section` has a start and a length for each subscript, and a
/// length that is `None` is no constant.
fn clause(object: &str, section: &[(i32, Option<i32>)]) -> Module {
    let number = |name: &str, value: Option<i32>| match value {
        Some(value) => format!(
            "%c{name} = cir.const #cir.int<{value}> : !s32i
             %{name} = builtin.unrealized_conversion_cast %c{name} : !s32i to si32\n"
        ),
        None => format!("%{name} = builtin.unrealized_conversion_cast %n : !s32i to si32\n"),
    };
    let dimension = |(at, &(start, length)): (usize, _)| {
        let (start, length) = (number(&format!("start{at}"), Some(start)), number(&format!("length{at}"), length));
        format!("{start}{length}%b{at} = acc.bounds lowerbound(%start{at} : si32) extent(%length{at} : si32)\n")
    };
    let code: String = section.iter().enumerate().map(dimension).collect();
    let names: Vec<_> = (0..section.len()).rev().map(|at| format!("%b{at}")).collect();
    let bounds = if names.is_empty() { String::new() } else { format!("bounds({})", names.join(", ")) };
    let text = format!(
        r#"!s32i = !cir.int<s, 32>
           !var = !cir.ptr<{object}>
           cir.func @f(%n: !s32i) {{
             %x = cir.alloca {object}, !var, ["x"] {{alignment = 8 : i64}}
             {code}
             %0 = acc.copyin varPtr(%x : !var) {bounds} -> !var
             cir.return
           }}"#
    );
    Module::read(&accolade_dialects::registry(), Source::new("clause", text)).unwrap()
}

fn entry(module: &Module) -> DataEntry<'_> {
    module.ops().flat_map(Op::walk).find_map(Op::cast).unwrap()
}

fn recipe(object: &str, section: &[(i32, Option<i32>)], purpose: Purpose) -> Result<String, acc::Unsupported> {
    let mut module = clause(object, section);
    let (cx, entry) = (module.cx().clone(), entry(&module));
    let spec = RecipeSpec::for_variable(purpose, entry.unit(), entry.var(), entry.bounds());
    let mut recipes = Recipes::new(&cx, &DefaultSupport);
    recipes.provide(&module.symbols(), &spec, Loc::UNKNOWN)?;
    recipes.add_to(&mut module);
    assert_eq!(module.verify(), []);
    Ok(module.to_string())
}

#[test]
fn a_section_of_a_pointer_is_one_of_its_target() {
    let rows = "!cir.array<!cir.array<!s32i x 6> x 5>";
    for (object, section, offset, size) in [
        (DOUBLES, &[][..], 0, 8),
        (DOUBLES, &[(2, Some(3))], 16, 24),
        (DOUBLES, &[(2, Some(0))], 16, 0),
        ("!cir.ptr<!cir.array<!s32i x 6>>", &[(1, Some(2)), (0, Some(6))], 24, 48),
        (rows, &[(1, Some(2))], 24, 48),
        (rows, &[(1, Some(2)), (4, Some(1))], 40, 28),
    ] {
        let module = clause(object, section);
        assert_eq!(entry(&module).span(&DataLayout::default()), Some(Span { offset, size }), "{object} {section:?}");
    }
}

#[test]
fn a_length_with_a_sign_is_computed_at_run_time() {
    let (mut module, layout) = (clause(DOUBLES, &[(0, None)]), DataLayout::default());
    assert_eq!(entry(&module).span(&layout), None);
    let measured = module.units_mut()[0].edit_each::<DataEntry>(|mut clause| {
        let id = clause.id();
        acc::build_span(&mut clause.before(), id, &layout).unwrap();
        Ok(())
    });
    assert_eq!((measured, module.verify()), (Ok(()), vec![]));
    let text = module.to_string();
    assert!(text.contains("si32 to i32") && text.contains("arith.constant 8 : index"), "{text}");
}

#[test]
fn the_copy_of_a_pointers_section_has_elements_of_its_own() {
    for length in [Some(3), None] {
        let text = recipe(DOUBLES, &[(2, length)], Purpose::Firstprivate).unwrap();
        assert!(text.contains("cir.alloca !cir.double, !cir.ptr<!cir.double>, %"), "{text}");
        assert!(text.contains("cir.for") && text.contains("cir.copy"), "{text}");
    }
}

#[test]
fn every_operator_reduces_arrays_and_structs() {
    use ReductionOperator::{Add, Iand, Ior, Land, Lor, Max, Min, Mul, Xor};
    let cell = "!cir.record<struct {!s32i, !cir.array<!cir.int<u, 8> x 3>}>";
    for operator in [Add, Mul, Max, Min, Iand, Ior, Xor, Land, Lor] {
        let text = recipe(&format!("!cir.ptr<{cell}>"), &[(0, None)], Purpose::Reduction(operator)).unwrap();
        assert_eq!(text.matches("cir.for").count(), 4, "{text}");
    }
    let least = recipe("!cir.int<u, 8>", &[], Purpose::Reduction(Min)).unwrap();
    assert!(least.contains("#cir.int<255>") && least.contains("cir.cmp(lt"), "{least}");
    let refusal = recipe("!cir.double", &[], Purpose::Reduction(Xor)).unwrap_err();
    assert_eq!(refusal.to_string(), "`xor` does not apply to its elements");
}

#[test]
fn rows_behind_pointers_are_refused() {
    let (object, section) = ("!cir.ptr<!cir.ptr<!s32i>>", [(0, Some(2)); 2]);
    assert_eq!(entry(&clause(object, &section)).span(&DataLayout::default()), None);
    let refusal = recipe(object, &section, Purpose::Private).unwrap_err();
    assert_eq!(refusal.to_string(), "the rows of its section are not arrays of a constant length");
}
