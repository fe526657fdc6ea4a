//! Puts the code that computes spans into a program.

use accolade_dialects::acc::{self, DataEntry, EnterData};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::{arith, func};
use accolade_ir_core::{Builder, Module, Point, Type, ValueId};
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
            let (var, bounds) = (entry.var(), entry.bounds().to_vec());
            measure(&mut Builder::new(&cx, unit, Point::Before(directive)), var, &bounds, &layout, measured)?;
            unit.erase(directive);
            erase_definition(unit, acc_var);
        }
        unit.find_all::<acc::Bounds>().into_iter().for_each(|bounds| unit.erase(bounds));
    }
    Ok(())
}

fn measure(b: &mut Builder<'_>, var: ValueId, bounds: &[ValueId], layout: &DataLayout, measured: &str) -> Outcome {
    let model = acc::mappable(b.cx(), b.ty(var)).expect("the variable is mappable");
    let span = model.build_span(b, var, bounds, layout)?;
    let own_bounds = if bounds.is_empty() { model.build_bounds(b, var)? } else { bounds.to_vec() };
    let size_by_bounds = model.build_span(b, var, &own_bounds, layout)?.size;
    let constant_size = arith::index(b, model.span(b, var, bounds, layout).map_or(-1, |span| span.size));
    let arguments =
        [span.offset, span.size, size_by_bounds, constant_size].map(|value| arith::int_cast(b, value, Type::I64));
    func::call(b, measured, &arguments, &[]);
    Ok(())
}
