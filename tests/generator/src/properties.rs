//! What must hold for every [`Program`].

use std::sync::LazyLock;

use accolade_dialects::fir;
use accolade_ir_core::{Diagnostic, Module, Op, Source, WriteOptions};
use accolade_passes::{Catalog, Pipeline};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Program, model, mutants};

/// Why a property does not hold.
pub type Verdict = Result<(), String>;

/// The passes that must keep what a program does, in any order.
pub const PASSES: &[&str] = &[
    "acc-initialize-fir-analyses",
    "acc-implicit-data",
    "openacc-legalize-data-values",
    "acc-lower-declare",
    "acc-verify-pairing",
    "acc-implicit-declare",
    "acc-implicit-routine",
    "acc-legalize-serial",
    "offload-livein-value-canonicalization",
    "acc-if-clause-lowering",
    "canonicalize",
    "cse",
    "symbol-dce",
    "acc-pipeline",
];

/// The pipeline of up to six of [`PASSES`] that any bytes stand for.
pub fn pipeline(bytes: &[u8]) -> Vec<&'static str> {
    bytes.iter().take(6).map(|&byte| crate::clause::pick(PASSES, byte)).collect()
}

fn joined(diagnostics: Vec<Diagnostic>) -> String {
    diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n")
}

/// Reads and verifies.
///
/// # Errors
/// The diagnostics.
pub fn read(text: &str) -> Result<Module, String> {
    Module::read(&accolade_dialects::registry(), Source::new("generated.mlir", text.to_owned())).map_err(joined)
}

fn run(module: &mut Module, catalog: &Catalog, passes: &str) -> Verdict {
    let pipeline = Pipeline::parse(catalog, passes).map_err(|error| error.to_string())?;
    pipeline.run(module).map(drop).map_err(joined)
}

/// The module that the standard `passes` make of `text`.
///
/// # Errors
/// The diagnostics.
pub fn transformed(text: &str, passes: &str) -> Result<Module, String> {
    let mut module = read(text)?;
    run(&mut module, &Catalog::standard(), passes).map(|()| module)
}

fn same<T: PartialEq + std::fmt::Debug>(expected: T, actual: T, complaint: &str) -> Verdict {
    if expected == actual { Ok(()) } else { Err(format!("{complaint}\nexpected: {expected:?}\nactual: {actual:?}")) }
}

/// Writing and reading again, in the custom or the generic form, changes nothing.
pub fn survives_text(program: &Program) -> Verdict {
    let module = read(&program.text())?;
    let (custom, mut generic) = (module.to_string(), Vec::new());
    let mut options = WriteOptions::default();
    (options.generic, options.locations) = (true, true);
    module.write(&options, &mut generic).map_err(|error| error.to_string())?;
    same(&custom, &read(&custom)?.to_string(), "the custom form reads differently")?;
    same(&custom, &read(&String::from_utf8_lossy(&generic))?.to_string(), "the generic form reads differently")
}

/// Before and after each of `passes`, on every path, each entry meets its exit, all counts return to zero, and the host
/// sees the same values; and `acc-verify-pairing` agrees.
pub fn keeps_behaviour(program: &Program, catalog: &Catalog, passes: &[&str]) -> Verdict {
    let mut module = read(&program.text())?;
    let expected = model::run(&module)?;
    run(&mut module, catalog, "acc-verify-pairing")?;
    passes.iter().try_for_each(|pass| {
        let step = run(&mut module, catalog, pass)
            .and_then(|()| same(&expected, &model::run(&module)?, "the host sees other values"))
            .and_then(|()| run(&mut module, catalog, "acc-verify-pairing"));
        step.map_err(|problem| format!("after {pass}: {problem}"))
    })
}

/// `acc-verify-pairing` refuses the program once one exit is dropped, doubled or altered. `choice` picks up to `count`
/// of the ways to do that.
pub fn catches_mutants(program: &Program, choice: usize, count: usize) -> Verdict {
    let mutants = mutants(&program.text());
    let step = mutants.len().div_ceil(count).max(1);
    mutants.iter().skip(choice % step).step_by(step).try_for_each(|mutant| {
        match run(&mut read(mutant)?, &Catalog::standard(), "acc-verify-pairing") {
            Ok(()) => Err(format!("this mutant is accepted:\n{mutant}")),
            Err(_) => Ok(()),
        }
    })
}

/// `acc-lower-declare` completes a program to one that behaves as if it had been written in full, and changes nothing
/// the second time.
pub fn lowers_declare(program: &Program) -> Verdict {
    let once = transformed(&program.text_with_open_declares(), "acc-lower-declare,acc-verify-pairing")?;
    same(model::run(&read(&program.text())?)?, model::run(&once)?, "the host sees other values")?;
    let once = once.to_string();
    same(&once, &transformed(&once, "acc-lower-declare")?.to_string(), "lowering twice differs from lowering once")
}

/// The modes that a FIR program can be lowered for.
pub const LOWERINGS: [&str; 4] =
    ["acc-lower-discrete", "acc-lower-multicore", "acc-lower-serial", "acc-lower-sanitize"];

/// A lowering pipeline takes a FIR program to a valid module with no `acc` op, in which each directive that begins also
/// ends.
pub fn lowers_whole(program: &Program, pipeline: &str) -> Verdict {
    let text = program.text();
    if !text.contains("!fir.") {
        return Ok(());
    }
    let module = transformed(&text, pipeline)?;
    same("", &joined(module.verify()), "the lowered module is not valid")?;
    let ops = || module.ops().flat_map(|op| op.walk());
    same(None, ops().map(|op| op.name()).find(|name| name.starts_with("acc.")), "an op is left")?;
    let calls = |name| ops().filter(move |op| op.cast::<fir::Call>().and_then(fir::Call::callee) == Some(name));
    let ended: Vec<_> = calls("accolade_end").map(|end| (end.unit(), end.operands()[0])).collect();
    let is_ended =
        |begin: Op<'_>| ended.iter().any(|&(unit, it)| std::ptr::eq(unit, begin.unit()) && it == begin.result());
    same(true, calls("accolade_begin").all(is_ended), "a directive has no end")
}

/// The output is the same on one, two and eight threads.
pub fn ignores_thread_count(program: &Program, passes: &[&str]) -> Verdict {
    static POOLS: LazyLock<[ThreadPool; 3]> = LazyLock::new(|| {
        [1, 2, 8].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().expect("threads"))
    });
    let (text, passes) = (program.text_with_open_declares(), [&["acc-lower-declare"], passes].concat().join(","));
    let [one, two, eight] =
        POOLS.each_ref().map(|pool| pool.install(|| transformed(&text, &passes).map(|module| module.to_string())));
    same(&one, &two, "two threads differ from one")?;
    same(&one, &eight, "eight threads differ from one")
}

/// Every property that needs no outside tool and no threads of its own, for a fuzz target.
pub fn check_all(program: &Program, passes: &[&str]) -> Verdict {
    survives_text(program)?;
    keeps_behaviour(program, &Catalog::standard(), passes)?;
    catches_mutants(program, program.size(), 4)?;
    lowers_declare(program)?;
    lowers_whole(program, LOWERINGS[program.size() % LOWERINGS.len()])
}
