//! Terminators that choose one of many successors.

use accolade_ir_core::schema::{AttrKind, Branch, Custom, DenseArray, Many, One, Traits};
use accolade_ir_core::{Attr, Context, Op, OpState, Reader, Result, Symbols, Type, ValueId, Writer, ops};

use crate::common::array_items;
use crate::fir::CaseTag;

const TAGS: &str = "case_tags";
/// Despite their names, these two hold the number of operands that belong to each case.
const COMPARED_COUNTS: &str = "compare_operand_offsets";
const TARGET_COUNTS: &str = "target_operand_offsets";

ops! {
    /// Branches to the successor of the first case that matches the selector; see [`Select::tags`].
    Select = [
        /// Matches an integer against constants.
        INTEGER = "fir.select",
        /// Matches a rank against constants.
        RANK = "fir.select_rank",
        /// Matches a value against values and ranges.
        CASE = "fir.select_case",
        /// Matches the dynamic type of a descriptor.
        TYPE = "fir.select_type",
    ] {
        operands { selector: One, compared: Many, target_arguments: Many }
        successors { targets: Many }
        .traits(Traits::TERMINATOR)
        .interfaces(&[&Branch { successor_operands }])
        .format(" $selector : %type(selector) %cases")
        .customs(&[Custom::new("cases", read_cases, write_cases)])
        .verify(verify_cases)
    }
    /// Ends a block that is never left, such as one that stops the program.
    Unreachable = "fir.unreachable" {
        .traits(Traits::TERMINATOR)
        .format("%attrs")
    }
}

impl<'a> Select<'a> {
    /// What each successor's case matches: an integer, a [`CaseTag`], or [`Attr::UNIT`] for anything.
    pub fn tags(self) -> &'a [Attr] {
        array_items(*self, TAGS)
    }

    fn target_counts(self) -> &'a [i64] {
        self.attr(TARGET_COUNTS).and_then(|counts| DenseArray::<32>::get(self.cx(), counts)).unwrap_or_default()
    }
}

fn compared_count(cx: &Context, tag: Attr) -> usize {
    match cx.attr_as(tag) {
        Some(CaseTag::Interval) => 2,
        Some(CaseTag::Point | CaseTag::Lower | CaseTag::Upper) => 1,
        _ => 0,
    }
}

fn successor_operands(op: Op<'_>, index: usize) -> &[ValueId] {
    let (counts, arguments) = (Select(op).target_counts(), Select(op).target_arguments());
    match counts.get(index) {
        None | Some(0) => &[],
        Some(&count) => {
            let start: i64 = counts[..index].iter().sum();
            arguments.get(start as usize..).and_then(|rest| rest.get(..count as usize)).unwrap_or_default()
        }
    }
}

fn verify_cases(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let select = Select(op);
    let (tags, counts) = (select.tags(), select.target_counts());
    op.ensure(
        !tags.is_empty() && tags.len() == op.successors().len(),
        "needs a case for each of one or more successors",
    )?;
    let compared: usize = tags.iter().map(|&tag| compared_count(op.cx(), tag)).sum();
    op.ensure(compared == select.compared().len(), format_args!("has cases that compare with {compared} operands"))?;
    let counts_fit =
        counts.iter().all(|&count| count >= 0) && counts.iter().sum::<i64>() == select.target_arguments().len() as i64;
    op.ensure(
        counts.len() == tags.len() && counts_fit,
        format_args!("needs `{TARGET_COUNTS}` to share out its operands"),
    )
}

fn read_cases(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let (cx, mut target_counts) = (r.cx(), Vec::new());
    let tags = r.list("[", "]", |r| {
        let tag = r.attr()?;
        r.expect(",")?;
        for _ in 0..compared_count(cx, tag) {
            state.add_operands("compared", [r.operand()?]);
            r.expect(",")?;
        }
        state.add_successor("targets", r.successor()?);
        let arguments = if r.at("(") { r.enclosed("(", ")", Reader::typed_operands)? } else { Default::default() };
        target_counts.push(arguments.len() as i64);
        state.add_operands("target_arguments", arguments);
        Ok(tag)
    })?;
    if state.kind() == Select::CASE {
        state.set_attr(
            COMPARED_COUNTS,
            cx.dense_array_attr(Type::I32, tags.iter().map(|&tag| compared_count(cx, tag) as i64)),
        );
    }
    state.set_attr(TARGET_COUNTS, cx.dense_array_attr(Type::I32, target_counts));
    state.set_attr(TAGS, cx.array_attr(tags));
    r.attr_dict(state)
}

fn write_cases<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let select = Select(op);
    let (mut compared, mut arguments) = (select.compared().iter(), select.target_arguments());
    let cases = select.tags().iter().zip(select.targets()).zip(select.target_counts());
    w.text("[").list(cases, |w, ((&tag, &target), &count)| {
        w.attr_without_type(tag).text(", ");
        compared.by_ref().take(compared_count(op.cx(), tag)).for_each(|&value| _ = w.value(value).text(", "));
        w.successor(target, arguments.split_off(..count as usize).unwrap_or_default())
    });
    w.text("]").attr_dict(op, " ", &[TAGS, COMPARED_COUNTS, TARGET_COUNTS]);
}
