//! Adds `declare` directives to a ClangIR module, as a front end would for:
//!
//! ```c
//! float table[100];
//! #pragma acc declare create(zero: table[10:20])
//! void step(int *count) {
//!   #pragma acc declare copy(always: count)
//! }
//! ```
//!
//! Run it with `cargo run -p accolade-passes --example declare`.

use accolade_dialects::acc::declare::{self, GlobalSpec};
use accolade_dialects::acc::{BoundsSpec, DataClause, EntrySpec, Modifiers};
use accolade_dialects::arith;
use accolade_ir_core::{Builder, Context, Module, Point, Result, Source, Unit};
use accolade_passes::{Catalog, Pipeline};

const SOURCE: &str = "
cir.global external @table = #cir.zero : !cir.array<!cir.float x 100>
cir.func @step(%count: !cir.ptr<!cir.int<s, 32>>) {
  cir.return
}";

/// Marks the global, and returns its constructor and destructor. Each builds the section anew.
fn declare_global(unit: &mut Unit) -> Result<Vec<Unit>> {
    let section = |b: &mut Builder<'_>| {
        let (lower, extent) = (Some(arith::index(b, 10)), Some(arith::index(b, 20)));
        vec![BoundsSpec { lower, extent, ..BoundsSpec::default() }.build(b)]
    };
    let mut spec = GlobalSpec::new(DataClause::Create);
    spec.modifiers = Modifiers::ZERO;
    spec.name = Some("table[10:20]".into());
    spec.section = Some(&section);

    let global = unit.top_ops().next().expect("the global").id();
    spec.mark(unit, global);
    let global = unit.op(global);
    Ok([spec.constructor(global)?].into_iter().chain(spec.destructor(global)?).collect())
}

/// Starts the lifetime of the parameter, and leaves its end to `acc-lower-declare`.
fn declare_local(cx: &Context, unit: &mut Unit) -> Result<()> {
    let body = unit.top_ops().next().and_then(|function| unit.entry_block(function.regions()[0])).expect("the body");
    let mut count = EntrySpec::new(DataClause::Copy, unit.arguments(body)[0]);
    count.modifiers = Modifiers::ALWAYS;
    count.name = Some("count".into());
    declare::enter(&mut Builder::new(cx, unit, Point::Start(body)), &[count]).map(drop)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = Source::new("example.mlir", SOURCE);
    let mut module = Module::read(&accolade_dialects::registry(), source).map_err(|mut errors| errors.remove(0))?;
    let cx = module.cx().clone();
    let actions = declare_global(&mut module.units_mut()[0])?;
    declare_local(&cx, &mut module.units_mut()[1])?;
    module.units_mut().extend(actions);

    let pipeline = Pipeline::parse(&Catalog::standard(), "acc-lower-declare,acc-verify-pairing")?;
    pipeline.run(&mut module).map_err(|mut errors| errors.remove(0))?;
    print!("{module}");
    Ok(())
}
