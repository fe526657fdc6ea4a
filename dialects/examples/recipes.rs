//! Prints the private, first-private and sum recipes for a type, or why one cannot be made.
//!
//! `cargo run -p accolade-dialects --example recipes -- '!fir.ref<!fir.box<!fir.heap<!fir.array<?xf64>>>>'`

use accolade_dialects::acc::{Purpose, RecipeSpec, Recipes, ReductionOperator};
use accolade_dialects::fir::FortranSupport;
use accolade_ir_core::{Context, Loc, Module, Result};

fn main() -> Result<()> {
    let cx = Context::new(&accolade_dialects::registry());
    let ty = cx.parse_type(std::env::args().nth(1).as_deref().unwrap_or("!fir.box<!fir.array<?xf64>>"))?;
    let mut module = Module::new(&cx);
    let mut recipes = Recipes::new(&cx, &FortranSupport);
    for purpose in [Purpose::Private, Purpose::Firstprivate, Purpose::Reduction(ReductionOperator::Add)] {
        if let Err(reason) = recipes.provide(&module.symbols(), &RecipeSpec::new(purpose, ty), Loc::UNKNOWN) {
            eprintln!("no recipe for {purpose:?}: {reason}");
        }
    }
    recipes.add_to(&mut module);
    print!("{module}");
    Ok(())
}
