//! FIR's recipes and sizes, in Fortran programs that flang builds and valgrind runs.

use std::process::Command;

use accolade_dialects::acc::{self, DataEntry, EnterData};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::{FortranSupport, build};
use accolade_dialects::{arith, registry};
use accolade_ir_core::{Builder, Module, Point, Source, Type, ValueId, WriteOptions};
use accolade_test_support::{Outcome, Trial, needing, stdout_of};

use crate::inline::{erase_definition, privatize_calls};

const FLANG: &str = "flang-22";

pub fn trials() -> Vec<Trial> {
    let privatize: fn(&mut Module) -> Outcome = |module| privatize_calls(module, &FortranSupport);
    let programs = [
        ("copies", include_str!("copies.f90"), privatize),
        ("records", include_str!("records.f90"), privatize),
        ("reductions", include_str!("reductions.f90"), privatize),
        ("spans", include_str!("spans.f90"), measure_clauses),
    ];
    let trial =
        |(name, source, edit)| needing(&[FLANG, "valgrind"], format!("fortran::{name}"), move || run(source, edit));
    programs.map(trial).into()
}

fn run(source: &str, edit: fn(&mut Module) -> Outcome) -> Outcome {
    let folder = tempfile::tempdir()?;
    let tool = |program: &str, arguments: &str, input: &[u8]| {
        stdout_of(Command::new(program).args(arguments.split(' ')).current_dir(folder.path()), input)
    };
    std::fs::write(folder.path().join("test.f90"), source)?;
    let text = tool(FLANG, "-fc1 -fopenacc -funsigned -emit-hlfir test.f90 -o -", b"")?;
    let mut module =
        Module::read(&registry(), Source::new("test.mlir", text)).map_err(|errors| errors[0].to_string())?;
    edit(&mut module)?;
    assert_eq!(module.verify(), []);
    let mut edited = Vec::new();
    module.write(&WriteOptions::default(), &mut edited)?;
    tool(FLANG, "-fc1 -mrelocation-model pic -pic-level 2 -emit-obj -x mlir - -o test.o", &edited)?;
    tool(FLANG, "test.o -o test", b"")?;
    let output = tool("valgrind", "--quiet --error-exitcode=1 --leak-check=full ./test", b"")?;
    assert_eq!(output.trim(), "ok");
    Ok(())
}

/// Replaces each `enter data` directive by a call of `measured` with the span of its variable.
fn measure_clauses(module: &mut Module) -> Outcome {
    let (cx, layout) = (module.cx().clone(), DataLayout::of(module.op()));
    for unit in module.units_mut() {
        for directive in unit.find_all::<EnterData>() {
            let acc_var = acc::data_operands(unit.op(directive))[0];
            let entry = DataEntry::defining(unit, acc_var).expect("a data operand comes from an entry op");
            let (var, bounds) = (entry.var(), entry.bounds().to_vec());
            measure(&mut Builder::new(&cx, unit, Point::Before(directive)), var, &bounds, &layout)?;
            unit.erase(directive);
            erase_definition(unit, acc_var);
        }
        unit.find_all::<acc::Bounds>().into_iter().for_each(|bounds| unit.erase(bounds));
    }
    Ok(())
}

fn measure(b: &mut Builder<'_>, var: ValueId, bounds: &[ValueId], layout: &DataLayout) -> Outcome {
    let model = acc::mappable(b.cx(), b.ty(var)).expect("the variable is mappable");
    let span = model.build_span(b, var, bounds, layout)?;
    let own_bounds = if bounds.is_empty() { model.build_bounds(b, var)? } else { bounds.to_vec() };
    let size_by_bounds = model.build_span(b, var, &own_bounds, layout)?.size;
    let constant_size = arith::index(b, model.span(b, var, bounds, layout).map_or(-1, |span| span.size));
    let arguments =
        [span.offset, span.size, size_by_bounds, constant_size].map(|value| build::convert(b, value, Type::I64));
    build::call(b, "_QMspansPmeasured", &arguments, &[]);
    Ok(())
}
