//! Runs the programs in `tests/rewritten` after the passes that restructure code, with nothing but flang around them.

use std::path::Path;
use std::process::{Command, ExitCode};

use accolade_dialects::acc::{Recipe, Routine};
use accolade_ir_core::{Diagnostic, Module, Source};
use accolade_passes::{Catalog, Pipeline};
use accolade_test_support::{Failed, Outcome, needing, run_all, stdout_of};

const FLANG: &str = "flang-22";
const ALL_TO_HOST: &str = "acc-specialize-for-host{enable-host-fallback},flang-wrap-scf-bodies";

fn main() -> ExitCode {
    // Each with its passes, and text that they must have removed.
    let cases = [
        ("tiling", "tiling", "acc-loop-tiling", " tile("),
        ("tiling_and_cleanup", "tiling", "acc-loop-tiling,canonicalize,cse,symbol-dce", " tile("),
        ("if_clause", "if_clause", "acc-if-clause-lowering", " if("),
        ("standard_pipeline", "if_clause", "acc-pipeline", "acc.serial"),
        ("standard_pipeline_repairs", "repairs", "acc-pipeline", " if("),
        ("standard_pipeline_twice", "repairs", "acc-pipeline,acc-pipeline", " if("),
        ("standard_pipeline_near_limits", "limits", "acc-pipeline", " tile("),
        ("if_clause_without_repairs", "copies", "acc-if-clause-lowering", " if("),
        ("host", "host", "acc-specialize-for-host", "acc.atomic.capture"),
    ];
    let trial = |(name, program, passes, removed)| {
        needing(&[FLANG], name, move || prints_ok(Route::Flang, program, passes, removed))
    };
    let mut trials: Vec<_> = cases.into_iter().map(trial).collect();
    trials.push(needing(&[FLANG], "standard_pipeline_on_a_source", || {
        prints_ok(Route::FrontEnd, "repairs", "acc-pipeline", " if(")
    }));
    run_all(trials)
}

/// What makes the IR of a program.
enum Route {
    Flang,
    FrontEnd,
}

fn prints_ok(route: Route, program: &str, passes: &str, removed: &str) -> Outcome {
    let folder = tempfile::tempdir()?;
    let command = |tool: &str, flags: &str| {
        let mut command = Command::new(tool);
        command.args(flags.split(' ')).current_dir(&folder);
        command
    };
    let flang = |flags: &str| command(FLANG, flags);
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/rewritten/{program}.f90"));
    let mut translate = match route {
        Route::Flang => flang("-fc1 -fopenacc -emit-hlfir -o -"),
        Route::FrontEnd => command(env!("CARGO_BIN_EXE_accolade"), "opt"),
    };
    let text = stdout_of(translate.arg(source), "")?;
    assert!(text.contains(removed), "the program has no `{removed}`");

    let mut module = Module::read(&accolade_dialects::registry(), Source::new(program, text)).map_err(first)?;
    run(passes, &mut module)?;
    assert!(!module.to_string().contains(removed), "`{removed}` is still there");
    run(ALL_TO_HOST, &mut module)?;
    module.units_mut().retain(|unit| !unit.top_ops().any(|op| Recipe::of(op).is_some() || op.is::<Routine>()));

    stdout_of(
        &mut flang("-fc1 -mrelocation-model pic -pic-level 2 -emit-obj -x mlir - -o main.o"),
        module.to_string(),
    )?;
    stdout_of(&mut flang("main.o -o main"), "")?;
    assert_eq!(stdout_of(&mut Command::new(folder.path().join("main")), "")?, "ok\n");
    Ok(())
}

fn run(passes: &str, module: &mut Module) -> Outcome {
    let warnings = Pipeline::parse(&Catalog::standard(), passes)?.run(module).map_err(first)?;
    assert_eq!(warnings, []);
    Ok(())
}

fn first(mut errors: Vec<Diagnostic>) -> Failed {
    errors.swap_remove(0).into()
}
