//! The clauses that give a construct's region its arguments, as in `private(@recipe %x -> %own : type)`.

use accolade_ir_core::schema::{AttrKind, Custom, DenseArray, Keywords};
use accolade_ir_core::{
    Argument, Attr, Op, OpKind, OpState, Reader, RegionStyle, Result, Symbols, Type, ValueId, Writer,
};

use super::attrs::ReductionModifier;
use super::clauses::{group, verify_pairs};
use super::target::Target;
use super::{DeclareReduction, Private};
use crate::common::array_items;

/// One such clause, and where an op keeps it.
#[derive(Clone, Copy)]
struct ArgumentClause {
    keyword: &'static str,
    group: &'static str,
    /// The attribute that names each variable's recipe, and the kind of op that this must be.
    recipes: Option<(&'static str, OpKind)>,
    /// The attribute that says which variables are reduced by reference.
    by_reference: Option<&'static str>,
}

/// In the order of their arguments.
const CLAUSES: [ArgumentClause; 9] = [
    ArgumentClause::plain("has_device_addr", "has_device_addr_vars"),
    ArgumentClause::plain("host_eval", "host_eval_vars"),
    ArgumentClause::reducing("in_reduction", "in_reduction_vars", "in_reduction_syms", "in_reduction_byref"),
    ArgumentClause::plain("map_entries", "map_vars"),
    ArgumentClause {
        recipes: Some(("private_syms", Private::KIND)),
        ..ArgumentClause::plain("private", "private_vars")
    },
    ArgumentClause::reducing("reduction", "reduction_vars", "reduction_syms", "reduction_byref"),
    ArgumentClause::reducing("task_reduction", "task_reduction_vars", "task_reduction_syms", "task_reduction_byref"),
    ArgumentClause::plain("use_device_addr", "use_device_addr_vars"),
    ArgumentClause::plain("use_device_ptr", "use_device_ptr_vars"),
];

/// In `private_maps`, a variable that no map entry stands for.
const UNMAPPED: i64 = -1;

/// The piece for the clauses and the region of the ops that have these attributes.
macro_rules! body {
    ($name:literal $(, $attr:literal)*) => { Custom::new($name, read_body, write_body).spells(&[$($attr),*]) };
}

pub(super) const PRIVATE_BODY: Custom = body!("private_body", "private_syms", "private_needs_barrier");
pub(super) const REDUCING_BODY: Custom = body!(
    "reducing_body",
    "private_syms",
    "private_needs_barrier",
    "reduction_mod",
    "reduction_byref",
    "reduction_syms"
);
pub(super) const TASK_BODY: Custom =
    body!("task_body", "in_reduction_byref", "in_reduction_syms", "private_syms", "private_needs_barrier");
pub(super) const TASKLOOP_BODY: Custom = body!(
    "taskloop_body",
    "in_reduction_byref",
    "in_reduction_syms",
    "private_syms",
    "private_needs_barrier",
    "reduction_mod",
    "reduction_byref",
    "reduction_syms"
);
pub(super) const TASKGROUP_BODY: Custom = body!("taskgroup_body", "task_reduction_byref", "task_reduction_syms");
pub(super) const TARGET_BODY: Custom = body!(
    "target_body",
    "in_reduction_byref",
    "in_reduction_syms",
    "private_syms",
    "private_needs_barrier",
    "private_maps"
);
pub(super) const TARGET_DATA_BODY: Custom = body!("target_data_body");

/// One variable of a clause, as it was read.
struct Item {
    is_by_reference: bool,
    recipe: Option<Attr>,
    value: ValueId,
    argument: Argument,
    map_index: i64,
}

impl ArgumentClause {
    const fn plain(keyword: &'static str, group: &'static str) -> Self {
        Self { keyword, group, recipes: None, by_reference: None }
    }

    const fn reducing(
        keyword: &'static str,
        group: &'static str,
        recipes: &'static str,
        by_reference: &'static str,
    ) -> Self {
        Self { keyword, group, recipes: Some((recipes, DeclareReduction::KIND)), by_reference: Some(by_reference) }
    }

    /// Those of an op. Only in `omp.target` do map entries become arguments.
    fn all_of(kind: OpKind) -> impl Iterator<Item = Self> {
        let is_declared = move |clause: &Self| kind.operands().iter().any(|field| field.name() == clause.group);
        CLAUSES.into_iter().filter(is_declared).filter(move |clause| clause.group != "map_vars" || kind == Target::KIND)
    }

    fn has_map_indices(self, kind: OpKind) -> bool {
        self.keyword == "private" && kind == Target::KIND
    }

    /// Reads what stands between the parentheses.
    fn read<'a>(self, r: &mut Reader<'a>, state: &mut OpState) -> Result<Vec<Argument>> {
        let (cx, kind) = (r.cx(), state.kind());
        if self.keyword == "reduction" && r.eat("mod") {
            state.set_attr("reduction_mod", cx.dialect_attr(r.enclosed(":", ",", ReductionModifier::read_keywords)?));
        }
        let mut items = r.separated(|r| self.read_item(r, kind))?;
        for (index, item) in items.iter_mut().enumerate() {
            r.expect(if index == 0 { ":" } else { "," })?;
            item.argument.ty = r.operand_type(item.value)?;
        }
        state.add_operands(self.group, items.iter().map(|item| item.value));
        if let Some((name, _)) = self.recipes {
            state.set_attr(name, cx.array_attr(items.iter().filter_map(|item| item.recipe)));
        }
        if let Some(name) = self.by_reference {
            state.set_attr(name, cx.dense_array_attr(Type::I1, items.iter().map(|item| item.is_by_reference.into())));
        }
        if items.iter().any(|item| item.map_index != UNMAPPED) {
            state.set_attr("private_maps", cx.dense_array_attr(Type::I64, items.iter().map(|item| item.map_index)));
        }
        Ok(items.into_iter().map(|item| item.argument).collect())
    }

    fn read_item<'a>(self, r: &mut Reader<'a>, kind: OpKind) -> Result<Item> {
        let is_by_reference = self.by_reference.is_some() && r.eat("byref");
        let (recipe, value) = (self.recipes.map(|_| r.attr()).transpose()?, r.operand()?);
        r.expect("->")?;
        let (argument, mut map_index) = (r.argument_name(Type::NONE)?, UNMAPPED);
        if self.has_map_indices(kind) && r.eat("[") {
            r.expect("map_idx")?;
            map_index = r.enclosed("=", "]", Reader::integer)?;
        }
        Ok(Item { is_by_reference, recipe, value, argument, map_index })
    }

    fn write(self, w: &mut Writer<'_>, op: Op<'_>, values: &[ValueId], arguments: &[ValueId]) {
        let recipes = self.recipes.map_or(&[][..], |(name, _)| array_items(op, name));
        let by_reference = self.by_reference.and_then(|name| DenseArray::<1>::get(op.cx(), op.attr(name)?));
        let map_indices =
            op.cast::<Target>().filter(|_| self.has_map_indices(op.kind())).and_then(Target::private_maps);
        w.text(" ").text(self.keyword).text("(");
        let modifier = op.attr("reduction_mod").and_then(|modifier| ReductionModifier::get(op.cx(), modifier));
        if let Some(modifier) = modifier.filter(|_| self.keyword == "reduction") {
            w.text("mod: ").text(modifier.keyword()).text(", ");
        }
        w.list(values.iter().zip(arguments).enumerate(), |w, (index, (&value, &argument))| {
            if by_reference.and_then(|all| all.get(index)).is_some_and(|&flag| flag != 0) {
                w.text("byref ");
            }
            recipes.get(index).map(|&recipe| w.attr(recipe).text(" "));
            w.value(value).text(" -> ").value(argument);
            let map_index = map_indices.and_then(|all| all.get(index)).filter(|&&entry| entry != UNMAPPED);
            map_index.into_iter().fold(w, |w, &entry| w.text(" [map_idx=").int(entry).text("]"))
        });
        w.text(" : ").value_types(values).text(")");
    }

    fn verify<'a>(self, op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
        let Some((name, kind)) = self.recipes else { return Ok(()) };
        let (recipes, keyword) = (array_items(op, name), self.keyword);
        op.ensure(
            recipes.len() == group(op, self.group).len(),
            format_args!("needs a recipe for each `{keyword}` variable"),
        )?;
        match recipes.iter().find(|&&recipe| symbols.resolve(op.cx(), recipe).is_none_or(|found| found.kind() != kind))
        {
            Some(&recipe) => {
                Err(op.error(format_args!("names {}, which is no `{}`", op.cx().spell_attr(recipe), kind.name())))
            }
            None => Ok(()),
        }
    }
}

fn read_body(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let mut arguments = Vec::new();
    for clause in ArgumentClause::all_of(state.kind()) {
        if r.eat(clause.keyword) {
            arguments.extend(r.enclosed("(", ")", |r| clause.read(r, state))?);
            if clause.keyword == "private" && r.eat("private_barrier") {
                state.set_attr("private_needs_barrier", Attr::UNIT);
            }
        }
    }
    state.add_region("body", r.region(&arguments)?);
    Ok(())
}

fn write_body(w: &mut Writer<'_>, op: Op<'_>) {
    let body = op.regions()[0];
    let mut arguments = op.unit().region_arguments(body);
    for clause in ArgumentClause::all_of(op.kind()) {
        let values = group(op, clause.group);
        if !values.is_empty() {
            clause.write(w, op, values, arguments.split_off(..values.len()).unwrap_or_default());
            if clause.keyword == "private" && op.attr("private_needs_barrier").is_some() {
                w.text(" private_barrier");
            }
        }
    }
    w.text(" ").region(body, RegionStyle::BODY);
}

/// The rules of the clauses of any construct that has a region.
pub(super) fn verify_construct<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    verify_pairs(op)?;
    ArgumentClause::all_of(op.kind()).try_for_each(|clause| clause.verify(op, symbols))?;
    let variables: usize = ArgumentClause::all_of(op.kind()).map(|clause| group(op, clause.group).len()).sum();
    let arguments = op.unit().region_arguments(op.regions()[0]).len();
    op.ensure(arguments == variables, format_args!("has {arguments} block arguments for {variables} clause variables"))
}
