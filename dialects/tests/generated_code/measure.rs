//! Puts the code that computes spans into a program.

use accolade_dialects::acc::{self, DataEntry, EnterData};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::{arith, func};
use accolade_ir_core::{Builder, Module, OpId, Point, Type};
use accolade_test_support::Outcome;

use crate::inline::erase_definition;

/// Replaces each `enter data` directive by a call of `measured` with four `i64`s: the offset and the size of its
/// variable, the size again by way of generated bounds, and the constant size or else -1.
pub(crate) fn measure_clauses(module: &mut Module, measured: &str) -> Outcome {
    let (cx, layout) = (module.cx().clone(), DataLayout::of(module.op()));
    for unit in module.units_mut() {
        for directive in unit.find_all::<EnterData>() {
            let acc_var = acc::data_operands(unit.op(directive))[0];
            let entry = DataEntry::defining(unit, acc_var).expect("a data operand comes from an entry op");
            let clause = entry.id();
            measure(&mut Builder::new(&cx, unit, Point::Before(directive)), clause, &layout, measured)?;
            unit.erase(directive);
            erase_definition(unit, acc_var);
        }
        unit.find_all::<acc::Bounds>().into_iter().for_each(|bounds| unit.erase(bounds));
    }
    Ok(())
}

fn measure(b: &mut Builder<'_>, clause: OpId, layout: &DataLayout, measured: &str) -> Outcome {
    let entry: DataEntry<'_> = b.view(clause);
    let (var, is_whole, constant) = (entry.var(), entry.bounds().is_empty(), entry.span(layout));
    let model = acc::mappable(b.cx(), b.ty(var)).expect("the variable is mappable");
    let span = acc::build_span(b, clause, layout)?;
    let mut size_by_bounds = span.size;
    if is_whole && !model.holds_descriptor(b, var) {
        let bounds = model.build_bounds(b, var)?;
        size_by_bounds = model.build_span(b, var, &bounds, layout)?.size;
    }
    let constant_size = arith::index(b, constant.map_or(-1, |span| span.size));
    let arguments =
        [span.offset, span.size, size_by_bounds, constant_size].map(|value| arith::int_cast(b, value, Type::I64));
    func::call(b, measured, &arguments, &[]);
    Ok(())
}
