//! flang opens each procedure of a module with the same lines. Recalling them must never show.

use accolade_ir_core::{Loc, Module, Op, OpId, OpState, Point, Source, Type, Unit, WriteOptions, builtin};

/// The `count` lines that flang starts each procedure with, for the variables of its module.
fn opening(count: usize) -> Vec<String> {
    let declare = |n: usize| {
        let (address, ty) = (format!("%{}", 2 * n), format!("!fir.ref<!fir.array<{}xi32>>", 1 + n % 3));
        [
            format!("{address} = fir.address_of(@g{n}) : {ty}"),
            format!("%c{n} = arith.constant {} : index", 1 + n % 3),
            format!("%s{n} = fir.shape %c{n} : (index) -> !fir.shape<1>"),
            format!(
                r#"%d{n}:2 = hlfir.declare {address}(%s{n}) {{uniq_name = "g{n}"}} : ({ty}, !fir.shape<1>) -> ({ty}, {ty})"#
            ),
            format!("hlfir.assign %d{n}#1 to %d0#0 : {ty}, !fir.ref<!fir.array<1xi32>>"),
        ]
    };
    (0..).flat_map(declare).take(count).collect()
}

/// Checks that functions with these arguments and lines are read, edited, verified and written as they are with no
/// recall. Returns the error, if any.
#[track_caller]
fn edit_alike(functions: &[(&str, Vec<String>)], edit: impl Fn(&mut Module)) -> Option<String> {
    let define = |(n, (arguments, lines)): (usize, &(_, Vec<_>))| {
        format!("func.func @f{n}({arguments}) {{\n  {}\n  return\n}}\n", lines.join("\n  "))
    };
    let text = functions.iter().enumerate().map(define).collect::<String>() + "#late = loc(\"x.f90\":1:2)\n";
    let outcome = |registry| {
        let module = Module::read(&registry, Source::new("in.mlir", text.clone()));
        let mut module = module.map_err(|errors| errors[0].to_string())?;
        edit(&mut module);
        let faults = [module.verify_edits(), module.verify()].map(|faults| faults.first().map(ToString::to_string));
        assert_eq!(faults[0], faults[1]);
        faults[0].clone().map_or(Ok(()), Err)?;
        let written = [(false, false), (true, false), (false, true)].map(|style| {
            let (mut options, mut written) = (WriteOptions::default(), Vec::new());
            (options.locations, options.generic) = style;
            module.write(&options, &mut written).unwrap();
            String::from_utf8(written).unwrap()
        });
        let neighbours = |op: Op<'_>| [op.previous(), op.parent()].map(|op| op.map(|op| op.kind()));
        let users = |op: Op<'_>| op.results().iter().map(|&value| op.unit().users(value).count()).sum::<usize>();
        let links = module.units().iter().flat_map(Unit::walk).map(|op| (neighbours(op), users(op)));
        Ok::<_, String>((written, links.collect::<Vec<_>>()))
    };
    let remembered = outcome(accolade_dialects::registry());
    assert_eq!(remembered, outcome(accolade_dialects::registry().without_recall()));
    remembered.err()
}

#[track_caller]
fn read_alike(functions: &[(&str, Vec<String>)]) -> Option<String> {
    edit_alike(functions, |_| ())
}

/// Edits the one of eight alike functions that comes next to last, given the ops of its body.
#[track_caller]
fn edit_one(edit: impl Fn(&mut Unit, &[OpId])) -> Option<String> {
    edit_alike(&vec![("", opening(40)); 8], |module| {
        let unit = &mut module.units_mut()[6];
        let ops: Vec<_> = unit.walk().skip(1).map(Op::id).collect();
        edit(unit, &ops);
    })
}

#[test]
fn bodies_that_start_alike_may_part_at_any_line() {
    let arguments = ["", "%a: i32", "%a: f32, %b: i1"].into_iter().cycle();
    let lengths = [30, 30, 30, 30].into_iter().chain((0..60).flat_map(|len| [len, 40]));
    assert_eq!(read_alike(&arguments.zip(lengths.map(opening)).collect::<Vec<_>>()), None);
}

#[test]
fn alike_lines_may_use_different_arguments_and_locations() {
    for line in [
        "%x = fir.convert %a : (i32) -> i64",
        "fir.undefined i32",
        "%x = fir.undefined i32 loc(#late)",
        "%x = fir.undefined i32 loc(unknown)",
        r#"%x = fir.undefined i32 loc("x.f90":1:2)"#,
        r#"%x = fir.undefined i32 {a.b = loc("x.f90":1:2)} loc("y.f90":3:4)"#,
        r#"%x = fir.undefined i32 // loc("x.f90":1:2)"#,
    ] {
        let mut lines = opening(40);
        lines.insert(20, line.into());
        let functions =
            ["%a: i32", "%b: i1, %a: i32"].repeat(4).into_iter().map(|arguments| (arguments, lines.clone()));
        assert_eq!(read_alike(&functions.collect::<Vec<_>>()), None);
    }
}

#[test]
fn an_opening_is_refused_like_a_new_one() {
    let mut lines = opening(40);
    lines.insert(20, "%x = fir.convert %a : (i32) -> i64".into());
    for (arguments, problem) in [("%a: i32, %c1: i1", "`%c1` is defined twice"), ("%a: f32", "is used as")] {
        let mut functions = vec![("%a: i32", lines.clone()); 5];
        functions.push((arguments, lines.clone()));
        assert!(read_alike(&functions).is_some_and(|error| error.contains(problem)));
    }
}

#[test]
fn the_last_line_that_is_alike_may_go_on() {
    let mut lines = opening(30);
    lines.extend(["%x = fir.alloca i32".into(), "%y = fir.alloca i32".into()]);
    let mut functions = vec![("", lines); 6];
    functions[5].1[31] = "{pinned}".into();
    assert_eq!(read_alike(&functions), None);
}

#[test]
fn an_edit_of_an_opening_shows() {
    for start in [0, 5, 20] {
        let (address, constant, declare, assign) = (start, start + 1, start + 3, start + 4);
        let label =
            |unit: &mut Unit, ops: &[OpId]| unit.set_attr(ops[declare], "uniq_name", unit.cx().string_attr("new"));
        assert_eq!(edit_one(label), None);
        assert_eq!(edit_one(|unit, ops| unit.erase(ops[assign])), None);
        assert_eq!(edit_one(|unit, ops| unit.move_op(ops[constant], Point::Before(ops[address]))), None);
        assert_eq!(edit_one(|unit, ops| unit.set_operand(ops[assign], 0, unit.op(ops[address]).result())), None);
        let copy = |unit: &mut Unit, ops: &[OpId]| {
            unit.insert(Point::Before(ops[address]), OpState::like(unit.op(ops[address])));
        };
        assert_eq!(edit_one(copy), None);
    }
}

#[test]
fn an_edit_that_breaks_an_opening_is_refused() {
    let late = edit_one(|unit, ops| unit.move_op(ops[6], Point::After(ops[30])));
    assert!(late.is_some_and(|error| error.contains("is not dominated")));
    let retyped = edit_one(|unit, ops| unit.set_type(unit.op(ops[6]).result(), Type::I32));
    assert!(retyped.is_some_and(|error| error.contains("the type of its value")));
}

#[test]
fn an_opening_is_written_with_its_own_names_and_margin() {
    let mut lines = opening(40);
    lines.insert(30, "%x = arith.constant 1234567890123456789 : i64".into());
    let nest = |module: &mut Module| {
        let unit = &mut module.units_mut()[6];
        let function = unit.top_ops().next().unwrap().id();
        let region = unit.new_region();
        let block = unit.append_block(region, &[], Loc::UNKNOWN);
        unit.insert(Point::After(function), OpState::new(builtin::Module::KIND).region("body", region));
        unit.move_op(function, Point::End(block));
    };
    assert_eq!(edit_alike(&vec![("", lines); 8], nest), None);
}
