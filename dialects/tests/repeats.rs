//! Ops that repeat are read, verified and written from memory, which must never show.

use accolade_dialects::fir;
use accolade_ir_core::{Module, OpId, OpState, Point, Source, Type, Unit};

fn read(text: &str) -> Result<Module, String> {
    let module = Module::read(&accolade_dialects::registry(), Source::new("in.mlir", text.to_owned()));
    module.map_err(|errors| errors[0].to_string())
}

fn function(lines: &[&str]) -> String {
    let body: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    let arguments = "%arg0: !fir.ref<i32>, %arg1: !fir.ref<i32>, %arg2: !fir.ref<f32>, %arg3: i1";
    format!("module {{\n  func.func @f({arguments}) {{\n{body}    func.return\n  }}\n}}\n\n")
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
fn a_recalled_label_is_an_attribute_like_any_other() {
    let line = |number, name| format!(r#"%{number} = fir.alloca i32 {{uniq_name = "{name}"}}"#);
    let mut module = read(&function(&[&line(0, "a"), &line(1, "b"), &line(2, "a"), &line(3, "c")])).unwrap();
    let unit = &mut module.units_mut()[0];
    let allocas = unit.find_all::<fir::Alloca>();
    let labels: Vec<_> = allocas.iter().filter_map(|&op| unit.op(op).attr("uniq_name")).collect();
    assert_eq!(labels, ["a", "b", "a", "c"].map(|name| unit.cx().string_attr(name)));

    assert_eq!(unit.remove_attr(allocas[1], "uniq_name"), Some(labels[1]));
    unit.set_attr(allocas[2], "uniq_name", labels[3]);
    let expected = function(&[&line(0, "a"), "%1 = fir.alloca i32", &line(2, "c"), &line(3, "c")]);
    assert_eq!(module.to_string(), expected.replace("func.return", "return"));
}

#[test]
fn a_short_name_is_recalled_only_where_its_dialect_is_the_default() {
    let two = "func.func @f() {\n  return\n}\nfunc.func @g() {\n  return\n}\n";
    assert_eq!(read(two).unwrap().to_string().matches("    return\n").count(), 2);
    let error = read(&format!("{two}fir.global @h : i32 {{\n  return\n}}\n")).unwrap_err();
    assert!(error.starts_with("in.mlir:8:") && error.contains("`return` is not known"), "{error}");
}

#[test]
fn a_recalled_op_may_use_only_what_it_can_see() {
    let [first, second] = ["%1 = fir.convert %0 : (i32) -> i64", "%2 = fir.convert %0 : (i32) -> i64"];
    let define = "%0 = fir.undefined i32";
    for (lines, problem) in [
        (&[define, first, "func.func @inner() {", second, "func.return", "}"][..], "regions are isolated"),
        (&[first, second, define], "is not dominated"),
        (&["cf.cond_br %arg3, ^a, ^b", "^a:", define, first, "cf.br ^b", "^b:", second], "is not dominated"),
    ] {
        let error = read(&function(lines)).unwrap_err();
        assert!(error.contains(problem), "{error}");
    }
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
fn an_op_with_a_region_is_not_trusted_for_a_valid_one_that_is_nearly_alike() {
    let nest =
        |mode| format!("acc.loop {{ acc.yield }} attributes {{{mode} = [#acc.device_type<none>], unstructured}}");
    let error = read(&function(&[&nest("seq"), &nest("seq"), &nest("gang")])).unwrap_err();
    assert!(error.starts_with("in.mlir:5:") && error.contains("needs one of `auto`"), "{error}");
}

#[test]
fn a_malformed_op_in_a_body_is_refused_before_its_rules_run() {
    let module = edited(|unit, store| _ = unit.insert(Point::After(store), OpState::new(fir::Store::KIND)));
    for faults in [module.verify(), module.verify_edits()] {
        assert!(faults[0].to_string().contains("needs its `value` operand"), "{}", faults[0]);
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

#[test]
fn an_op_after_a_terminator_is_refused() {
    let module = edited(|unit, store| {
        let end = unit.terminator(unit.op(store).block().unwrap()).unwrap();
        _ = unit.insert(Point::After(end.id()), OpState::like(end));
    });
    for faults in [module.verify(), module.verify_edits()] {
        assert!(faults[0].to_string().contains("must be the last op of its block"));
    }
}
