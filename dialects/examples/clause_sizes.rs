//! Lists the name, category and size of each variable in a data clause of the MLIR on standard input.
//!
//! `flang-22 -fc1 -fopenacc -emit-hlfir x.f90 -o - | cargo run -p accolade-dialects --example clause_sizes`

use std::error::Error;

use accolade_dialects::acc::{self, DataEntry, OpenAccSupport, Span};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::FortranSupport;
use accolade_ir_core::{Module, Op, Source};

fn main() -> Result<(), Box<dyn Error>> {
    let source = Source::new("<stdin>", std::io::read_to_string(std::io::stdin())?);
    let module = Module::read(&accolade_dialects::registry(), source).map_err(|mut errors| errors.remove(0))?;
    let layout = DataLayout::of(module.op());
    for entry in module.ops().flat_map(Op::walk).filter_map(Op::cast::<DataEntry>) {
        let (unit, var) = (entry.unit(), entry.var());
        let Some(model) = acc::mappable(module.cx(), unit.ty(var)) else { continue };
        let size = match entry.span(&layout) {
            Some(Span { offset, size }) => format!("{size} bytes at offset {offset}"),
            None => "sized at run time".to_owned(),
        };
        let (clause, name) = (entry.clause().source_name(), FortranSupport.variable_name(unit, var));
        println!("{clause}({name}): {:?}, {size}", model.category(unit, var));
    }
    Ok(())
}
