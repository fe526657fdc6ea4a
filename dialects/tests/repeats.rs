//! Ops that repeat are read, verified and written from memory, which must never show.

use accolade_dialects::fir;
use accolade_ir_core::{Module, OpId, Point, Source, Type, Unit};

fn read(text: &str) -> Result<Module, String> {
    let module = Module::read(&accolade_dialects::registry(), Source::new("in.mlir", text.to_owned()));
    module.map_err(|errors| errors[0].to_string())
}

/// The padding keeps the last line far enough from the end of the text to be recalled.
fn function(lines: &[&str]) -> String {
    let body: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    let arguments = "%arg0: !fir.ref<i32>, %arg1: !fir.ref<i32>, %arg2: !fir.ref<f32>, %arg3: i1";
    let padding = "  func.func private @a_function_whose_name_pads_the_text()";
    format!("module {{\n  func.func @f({arguments}) {{\n{body}    func.return\n  }}\n{padding}\n}}\n\n")
}

#[track_caller]
fn comes_back(lines: &[&str]) {
    let text = function(lines);
    assert_eq!(read(&text).unwrap().to_string(), text.replace("func.return", "return"));
}

#[test]
fn each_op_keeps_its_own_labels() {
    comes_back(&[
        r#"%0 = fir.alloca i32 {bindc_name = "same", uniq_name = "same"}"#,
        r#"%1 = fir.alloca i32 {bindc_name = "a", uniq_name = "b"}"#,
        r#"%2 = fir.alloca i32 {bindc_name = "b", uniq_name = "a"}"#,
        r#"%3 = fir.alloca i32 {bindc_name = "", uniq_name = "%0 and a label that is longer than a vector of bytes"}"#,
        r#"%4 = fir.alloca i32 {bindc_name = "\22\0A", uniq_name = "back\\slash"}"#,
        r#"%5 = fir.alloca i32 {bindc_name = "same", uniq_name = "same"}"#,
    ]);
}

#[test]
fn strings_that_only_look_like_labels_or_values_are_kept() {
    comes_back(&[
        r#"%0 = fir.alloca i32 {a.name = "x", uniq_name = "x"}"#,
        r#"%1 = fir.alloca i32 {a.name = "y", uniq_name = "z"}"#,
        r#"%2 = fir.alloca i32 {a.b = {uniq_name = "x"}, uniq_name = "x"}"#,
        r#"%3 = fir.alloca i32 {a.b = {uniq_name = "y"}, uniq_name = "z"}"#,
        r#"%4 = fir.alloca i32 {a.b = "x", uniq_name = "x"}"#,
        r#"%5 = fir.alloca i32 {a.b = "x", uniq_name = "y"}"#,
        r#"%6 = fir.load %arg0 {a.b = "%0"} : !fir.ref<i32>"#,
        r#"%7 = fir.load %arg0 {a.b = "%1"} : !fir.ref<i32>"#,
    ]);
}

#[test]
fn operands_keep_their_places() {
    comes_back(&[
        "%0 = arith.select %arg3, %arg0, %arg0 : !fir.ref<i32>",
        "%1 = arith.select %arg3, %arg0, %arg1 : !fir.ref<i32>",
        "%2 = arith.select %arg3, %arg1, %arg0 : !fir.ref<i32>",
        "%3 = arith.select %arg3, %2, %2 : !fir.ref<i32>",
    ]);
}

#[test]
fn a_repeated_line_is_refused_like_a_new_one() {
    let load = "%0 = fir.load %arg0 : !fir.ref<i32>";
    let alloca = r#"%0 = fir.alloca i32 {uniq_name = "a"}"#;
    for (lines, problem) in [
        ([load, "%1 = fir.load %arg2 : !fir.ref<i32>"], "is used as"),
        ([load, "%1 = fir.load %1 : !fir.ref<i32>"], "is used as"),
        ([load, "%0 = fir.load %arg0 : !fir.ref<i32>"], "`%0` is defined twice"),
        ([load, "%1:2 = fir.load %arg0 : !fir.ref<i32>"], "2 results are named"),
        ([alloca, r#"%1 = fir.alloca i32 {uniq_name = "\FF"}"#], "must be a UTF-8 string"),
    ] {
        let error = read(&function(&lines)).unwrap_err();
        assert!(error.starts_with("in.mlir:4:") && error.contains(problem), "{error}");
    }
}

/// Three alike stores, of which `edit` gets the last.
fn edited(edit: impl FnOnce(&mut Unit, OpId)) -> Module {
    let store = "fir.store %0 to %arg0 : !fir.ref<i32>";
    let mut module =
        read(&function(&["%0 = fir.undefined i32", store, store, store, "%1 = fir.undefined i32"])).unwrap();
    let unit = &mut module.units_mut()[0];
    let last = unit.find_all::<fir::Store>()[2];
    edit(unit, last);
    module
}

#[test]
fn an_edited_op_is_written_anew() {
    let module = edited(|unit, store| unit.set_attr(store, "a.b", unit.cx().string_attr("c")));
    let text = module.to_string();
    assert_eq!((text.matches("to %arg0 : ").count(), text.matches(r#"to %arg0 {a.b = "c"} : "#).count()), (2, 1));
}

#[test]
fn a_use_that_an_edit_puts_before_its_definition_is_refused() {
    let redirected = edited(|unit, store| unit.set_operand(store, 0, unit.op(store).next().unwrap().result()));
    let moved = edited(|unit, store| {
        let definition = unit.defining_op(unit.op(store).operands()[0]).unwrap().id();
        unit.move_op(definition, Point::After(store));
    });
    for module in [redirected, moved] {
        for faults in [module.verify(), module.verify_edits()] {
            assert!(faults[0].to_string().contains("is not dominated by its definition"));
        }
    }
}

#[test]
fn an_edited_op_is_verified_anew() {
    let argument = |unit: &Unit, store, index: usize| unit.arguments(unit.op(store).block().unwrap())[index];
    let same_type = edited(|unit, store| unit.set_operand(store, 1, argument(unit, store, 1)));
    assert!(same_type.verify().is_empty() && same_type.to_string().contains("to %arg1 : "));

    let other_type = edited(|unit, store| unit.set_operand(store, 1, argument(unit, store, 2)));
    let retyped = edited(|unit, store| unit.set_type(unit.op(store).operands()[0], Type::I64));
    for module in [other_type, retyped] {
        for faults in [module.verify(), module.verify_edits()] {
            assert!(faults[0].to_string().contains("needs a value of the type that its address points to"));
        }
    }
}
