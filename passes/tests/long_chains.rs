//! `acc-implicit-data` on variables that are derived from others in any number of steps.

use accolade_ir_core::{Module, Source};
use accolade_passes::{Catalog, Pipeline};

const LENGTH: usize = 3000;
const ARRAY: &str = "!fir.ref<!fir.array<4xf32>>";
const SCALAR: &str = "!fir.ref<f32>";

/// The clauses that `code` has after the pass, where `%v{LENGTH}` is an element of `%array` after many casts.
fn clauses(code: &str) -> Vec<String> {
    let casts: String =
        (1..=LENGTH).map(|at| format!("%v{at} = fir.convert %v{} : ({SCALAR}) -> {SCALAR}\n", at - 1)).collect();
    let text = format!(
        "func.func @f(%array: {ARRAY}, %i: index) {{
           %v0 = fir.coordinate_of %array, %i : ({ARRAY}, index) -> {SCALAR}
           {casts} {code}
           return
         }}"
    );
    let mut module = Module::read(&accolade_dialects::registry(), Source::new("chain.mlir", text)).unwrap();
    Pipeline::parse(&Catalog::standard(), "acc-implicit-data").unwrap().run(&mut module).unwrap();
    let entries = module.ops().flat_map(|op| op.walk()).filter_map(|op| op.cast::<accolade_dialects::acc::DataEntry>());
    entries.map(|entry| format!("{} {}", entry.name(), entry.cx().spell_type(entry.ty(entry.var())))).collect()
}

/// A construct that uses each of some variables.
fn using(variables: &[(&str, &str)]) -> String {
    let calls: String = variables.iter().map(|(name, ty)| format!("fir.call @use({name}) : ({ty}) -> ()\n")).collect();
    format!("acc.parallel {{\n{calls}acc.yield\n}}\n")
}

#[test]
fn an_element_is_no_scalar_and_comes_after_its_array() {
    let code = using(&[(&format!("%v{LENGTH}"), SCALAR), ("%array", ARRAY)]);
    assert_eq!(clauses(&code), [format!("acc.copyin {ARRAY}"), format!("acc.copyin {SCALAR}")]);
}

#[test]
fn a_clause_covers_every_alias() {
    let construct = using(&[(&format!("%v{LENGTH}"), SCALAR)]);
    let code = format!(
        "%mapped = acc.create varPtr(%v0 : {SCALAR}) -> {SCALAR}
         acc.data dataOperands(%mapped : {SCALAR}) {{ {construct} acc.terminator }}"
    );
    assert_eq!(clauses(&code), [format!("acc.create {SCALAR}"), format!("acc.present {SCALAR}")]);
}

#[test]
fn a_circle_in_unreachable_code_ends() {
    let construct = using(&[("%a", ARRAY), ("%b", ARRAY)]);
    let code = format!(
        "return
         ^unreachable:
         %a = fir.convert %b : ({ARRAY}) -> {ARRAY}
         %b = fir.convert %a : ({ARRAY}) -> {ARRAY}
         {construct}"
    );
    assert_eq!(clauses(&code).len(), 2);
}
