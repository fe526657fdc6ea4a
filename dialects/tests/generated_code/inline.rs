//! Puts generated code into a program, with no help from the lowering passes.
//!
//! A call to a function whose name starts with `private_`, `firstprivate_` or a reduction operator and `_` gets a
//! private copy of its first argument in its place. Further arguments come in pairs, the ends of a section counted from
//! zero. With `optional` in the name, the argument may be absent.

use accolade_dialects::acc::{
    self, BoundsSpec, OpenAccSupport, Purpose, RecipeSpec, Recipes, ReductionOperator as Operator,
};
use accolade_dialects::arith;
use accolade_ir_core::schema::Call;
use accolade_ir_core::{Builder, Mapping, Module, Op, OpId, Point, RegionId, Type, Unit, ValueId};
use accolade_test_support::{Failed, Outcome};

const OPERATORS: [Operator; 11] = {
    use Operator::*;
    [Add, Mul, Max, Min, Iand, Ior, Xor, Eqv, Neqv, Land, Lor]
};

/// The name of the function that `op` calls, without flang's prefix.
fn callee(op: Op<'_>) -> Option<&str> {
    (op.interface::<Call>()?.callee)(op)?.rsplit('P').next()
}

fn purpose(op: Op<'_>) -> Option<Purpose> {
    match callee(op)?.split_once('_')?.0 {
        "private" => Some(Purpose::Private),
        "firstprivate" => Some(Purpose::Firstprivate),
        word => OPERATORS.into_iter().find(|operator| operator.keyword() == word).map(Purpose::Reduction),
    }
}

/// Surrounds each marked call with the regions of a generated recipe.
pub(crate) fn privatize_calls(module: &mut Module, support: &dyn OpenAccSupport) -> Outcome {
    let cx = module.cx().clone();
    let calls = module
        .units()
        .iter()
        .enumerate()
        .flat_map(|(position, unit)| unit.walk().filter_map(move |op| Some((position, op.id(), purpose(op)?))));
    let calls: Vec<_> = calls.collect();
    assert!(!calls.is_empty(), "the program marks no call");
    for (position, call, purpose) in calls {
        let b = &mut Builder::new(&cx, &mut module.units_mut()[position], Point::Before(call));
        let (spec, section) = specify(b, call, purpose);
        let (mut recipes, loc) = (Recipes::new(&cx, support), b.loc());
        recipes.provide(&module.symbols(), &spec, loc)?;
        recipes.add_to(module);
        assert_eq!(module.verify(), []);
        let recipe = module.units_mut().remove(0);
        let b = &mut Builder::new(&cx, &mut module.units_mut()[position], Point::Before(call));
        surround(b, call, &recipe, purpose, &section)?;
    }
    Ok(())
}

/// The recipe for a call, and the arguments that a section that is not constant adds.
fn specify(b: &mut Builder<'_>, call: OpId, purpose: Purpose) -> (RecipeSpec, Vec<ValueId>) {
    let operands = b.op(call).operands().to_vec();
    let (mut bounds, mut triples) = (Vec::new(), Vec::new());
    for ends in operands[1..].chunks(2) {
        let [lower, upper] = [ends[0], ends[1]].map(|end| arith::int_cast(b, end, Type::INDEX));
        triples.extend([lower, upper, arith::index(b, 1)]);
        bounds.push(BoundsSpec { lower: Some(ends[0]), upper: Some(ends[1]), ..BoundsSpec::default() }.build(b));
    }
    let mut spec = RecipeSpec::for_variable(purpose, b, operands[0], &bounds);
    spec.may_be_absent = callee(b.op(call)).is_some_and(|name| name.contains("optional"));
    bounds.into_iter().for_each(|bounds| erase_definition(b, bounds));
    (spec, triples)
}

pub(crate) fn erase_definition(unit: &mut Unit, value: ValueId) {
    let op = unit.defining_op(value).expect("the value is a result").id();
    unit.erase(op);
}

fn surround(b: &mut Builder<'_>, call: OpId, recipe: &Unit, purpose: Purpose, section: &[ValueId]) -> Outcome {
    let op = recipe.top_ops().next().and_then(acc::Recipe::of).ok_or_else(|| Failed::from("no recipe was made"))?;
    let inline =
        |b: &mut Builder<'_>, region, variables: &[ValueId]| inline(b, recipe, region, &[variables, section].concat());
    let original = b.op(call).operands()[0];
    let private = inline(b, op.init(), &[original]).expect("`init` yields the copy");
    if purpose == Purpose::Firstprivate {
        inline(b, op.regions()[1], &[original, private]);
    }
    b.set_operand(call, 0, private);
    b.move_to(Point::After(call));
    if let Purpose::Reduction(_) = purpose {
        inline(b, op.regions()[1], &[original, private]);
    }
    if let Some(destroy) = op.destroy() {
        inline(b, destroy, &[original, private]);
    }
    Ok(())
}

/// Copies the one block of a region, and returns what it yields.
fn inline(b: &mut Builder<'_>, recipe: &Unit, region: RegionId, arguments: &[ValueId]) -> Option<ValueId> {
    let block = recipe.only_block(region).expect("a generated region has one block");
    let mut mapping = Mapping::default();
    recipe.arguments(block).iter().zip(arguments).for_each(|(&from, &to)| mapping.insert(from, to));
    let mut ops = recipe.ops(block);
    let end = ops.next_back().expect("a block has a terminator");
    ops.for_each(|op| _ = b.import(op, &mut mapping));
    end.operands().first().map(|&value| mapping.value(value))
}
