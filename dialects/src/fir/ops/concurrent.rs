//! `do concurrent`, and the recipes for its `local` and `reduce` variables.

use std::iter::repeat_n;

use accolade_ir_core::schema::{
    Array, Custom, DenseArray, INDEX, Many, One, Optional, Required, SymbolName, SymbolRef, Traits,
};
use accolade_ir_core::{Argument, Attr, Op, OpState, Reader, RegionStyle, Result, Symbols, Type, ValueId, Writer, ops};

use super::verify_arguments;
use crate::common::{YIELDS, array_items};
use crate::fir::Locality;

ops! {
    /// Holds the index variables of a `do concurrent`, and ends with its loop.
    DoConcurrent = "fir.do_concurrent" {
        regions { body: One }
        .traits(Traits::SINGLE_BLOCK.union(Traits::ALLOCATION_SCOPE))
        .format(" $body%attrs")
        .verify(|op, _| {
            let last = op.unit().entry_block(op.regions()[0]).and_then(|block| op.unit().terminator(block));
            op.ensure(last.is_some_and(|last| last.is::<DoConcurrentLoop>()), "must end with `fir.do_concurrent.loop`")
        })
    }
    /// A nest of loops whose iterations are independent. The body takes the indices, the locals and the reduced copies.
    DoConcurrentLoop = "fir.do_concurrent.loop" {
        operands {
            lower_bounds: Many = INDEX, upper_bounds: Many = INDEX, steps: Many = INDEX, locals: Many, reduced: Many,
        }
        attrs {
            annotation "loopAnnotation": Optional<Attr>, local_syms: Optional<Array<SymbolRef>>,
            reduce_byref: Optional<DenseArray<1>>, reduce_syms: Optional<Array<SymbolRef>>,
            reduce_attrs: Optional<Array>,
        }
        regions { body: One }
        .traits(Traits::TERMINATOR.union(Traits::NO_TERMINATOR).union(Traits::LOOP).union(Traits::SINGLE_BLOCK))
        .parents(&["fir.do_concurrent"])
        .format(" %loop%attrs")
        .customs(&[Custom::new("loop", read_loop, write_loop)
            .spells(&["local_syms", "reduce_byref", "reduce_syms", "reduce_attrs"])])
        .verify(verify_loop)
    }
    /// How to make, copy and free a `local` or `local_init` variable.
    Local = "fir.local" {
        attrs {
            sym_name: Required<SymbolName>, variable_type "type": Required<Type>,
            locality "locality_specifier_type": Required<Locality>,
        }
        regions { init: One, copy: One, dealloc: One }
        .traits(Traits::ISOLATED.union(Traits::SYMBOL))
        .format(" $locality_specifier_type $sym_name : $type{ init $init}{ copy $copy}{ dealloc $dealloc}%attrs")
    }
    /// How to make, combine and free a `reduce` variable.
    DeclareReduction = "fir.declare_reduction" {
        attrs {
            sym_name: Required<SymbolName>, variable_type "type": Required<Type>, byref_element_type: Optional<Type>,
        }
        regions { alloc: One, init: One, combiner: One, atomic: One, cleanup: One, data_ptr_ptr: One }
        .traits(Traits::ISOLATED.union(Traits::SYMBOL))
        .format(" $sym_name : $type%attributes{ alloc $alloc} init $init combiner $combiner{ atomic $atomic}\
                 { cleanup $cleanup}{ data_ptr_ptr $data_ptr_ptr}")
    }
    /// Ends a region of `fir.local` or `fir.declare_reduction`.
    Yield = "fir.yield" {
        operands { values: Many }
        .traits(YIELDS)
        .parents(&["fir.local", "fir.declare_reduction"])
        .format("{($values : %type(values))}%attrs")
    }
}

fn verify_loop(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let nest = DoConcurrentLoop(op);
    let depth = nest.steps().len();
    let has_ranges = depth > 0 && nest.lower_bounds().len() == depth && nest.upper_bounds().len() == depth;
    op.ensure(has_ranges, "needs two bounds and a step for each of one or more indices")?;
    op.ensure(nest.local_syms().map_or(0, |all| all.len()) == nest.locals().len(), "needs a recipe for each local")?;
    let counts = [
        nest.reduce_syms().map(|all| all.len()),
        nest.reduce_attrs().map(|all| all.len()),
        nest.reduce_byref().map(<[_]>::len),
    ];
    let describes_all = counts.iter().all(|count| count.unwrap_or(0) == nest.reduced().len());
    op.ensure(
        describes_all,
        "needs a recipe, an operation and a `reduce_byref` entry for each variable that it reduces",
    )?;
    let variables = op.operands()[3 * depth..].iter().map(|&variable| op.ty(variable));
    verify_arguments(op, nest.body(), repeat_n(Type::INDEX, depth).chain(variables), "its indices and variables")
}

fn read_loop(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let cx = r.cx();
    let mut arguments = r.list("(", ")", |r| r.argument_name(Type::INDEX))?;
    for (before, group) in [("=", "lower_bounds"), ("to", "upper_bounds"), ("step", "steps")] {
        r.expect(before)?;
        state.add_operands(group, r.enclosed("(", ")", Reader::operands)?);
    }
    if r.eat("local") {
        let (recipes, variables) = read_variables(r, &mut arguments, Reader::attr)?;
        state.set_attr("local_syms", cx.array_attr(recipes));
        state.add_operands("locals", variables);
    }
    if r.eat("reduce") {
        let (heads, variables) = read_variables(r, &mut arguments, |r| Ok((r.eat("byref"), r.attr()?, r.attr()?)))?;
        state.set_attr("reduce_byref", cx.dense_array_attr(Type::I1, heads.iter().map(|head| head.0.into())));
        state.set_attr("reduce_syms", cx.array_attr(heads.iter().map(|head| head.1)));
        state.set_attr("reduce_attrs", cx.array_attr(heads.iter().map(|head| head.2)));
        state.add_operands("reduced", variables);
    }
    r.region(&arguments).map(|body| state.add_region("body", body))
}

/// Reads `(HEAD %variable -> %argument, ... : types)`, and adds to `arguments`.
fn read_variables<'a, H>(
    r: &mut Reader<'a>,
    arguments: &mut Vec<Argument>,
    mut head: impl FnMut(&mut Reader<'a>) -> Result<H>,
) -> Result<(Vec<H>, Vec<ValueId>)> {
    let first = arguments.len();
    r.expect("(")?;
    let entries = r.separated(|r| {
        let entry = (head(r)?, r.operand()?);
        r.expect("->")?;
        arguments.push(r.argument_name(Type::NONE)?);
        Ok(entry)
    })?;
    let (heads, variables): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
    r.expect(":")?;
    r.operand_types(&variables)?;
    arguments[first..].iter_mut().zip(&variables).for_each(|(argument, &variable)| argument.ty = r.type_of(variable));
    r.expect(")").map(|()| (heads, variables))
}

fn write_loop<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let nest = DoConcurrentLoop(op);
    let (indices, copies) = op.unit().region_arguments(nest.body()).split_at(nest.steps().len());
    let (locals, reduced) = copies.split_at(nest.locals().len());
    let item = |name, index: usize| array_items(op, name)[index];
    w.text("(").values(indices).text(") = (").values(nest.lower_bounds()).text(") to (").values(nest.upper_bounds());
    w.text(") step (").values(nest.steps()).text(")");
    write_variables(w, " local(", nest.locals(), locals, |w, index| _ = w.attr(item("local_syms", index)));
    write_variables(w, " reduce(", nest.reduced(), reduced, |w, index| {
        w.text(if nest.reduce_byref().is_some_and(|all| all[index] != 0) { "byref " } else { "" });
        w.attr(item("reduce_syms", index)).text(" ").attr(item("reduce_attrs", index));
    });
    w.text(" ").region(nest.body(), RegionStyle::BODY);
}

fn write_variables(
    w: &mut Writer<'_>,
    open: &str,
    variables: &[ValueId],
    arguments: &[ValueId],
    head: impl Fn(&mut Writer<'_>, usize),
) {
    if !variables.is_empty() {
        w.text(open).list(0..variables.len(), |w, index| {
            head(w, index);
            w.text(" ").value(variables[index]).text(" -> ").value(arguments[index])
        });
        w.text(" : ").value_types(variables).text(")");
    }
}
