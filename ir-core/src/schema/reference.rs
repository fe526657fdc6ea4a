//! The reference of a registry's ops, from their declarations.

use std::fmt::Write;

use super::{Count, Field, OpKind, OpSpec, Registry};

impl Registry {
    /// Markdown with a table for each dialect, and a row for each entry of its [`ops!`](crate::ops).
    pub fn op_reference(&self) -> String {
        let mut dialects: Vec<_> = self.dialects().iter().filter(|dialect| !dialect.ops.is_empty()).collect();
        dialects.sort_by_key(|dialect| dialect.name);
        let mut page = String::new();
        for dialect in dialects {
            _ = write!(page, "\n## `{}`\n\n| Ops | View | Fields | Meaning |\n|---|---|---|---|\n", dialect.name);
            let is_family = |a: &OpKind, b: &OpKind| a.spec().view == b.spec().view;
            dialect.ops.chunk_by(is_family).for_each(|family| write_row(&mut page, family));
        }
        page
    }
}

fn write_row(page: &mut String, family: &[OpKind]) {
    let short = |kind: &OpKind| format!("`{}`", kind.name().split_once('.').map_or(kind.name(), |(_, name)| name));
    let (spec, names) = (family[0].spec(), family.iter().map(short).collect::<Vec<_>>().join(", "));
    let mut meaning = prose(spec.view_doc);
    for kind in family.iter().filter(|kind| !kind.spec().own_doc.is_empty()) {
        _ = write!(meaning, "<br>{}: {}", short(kind), prose(kind.spec().own_doc));
    }
    _ = writeln!(page, "| {names} | `{}` | {} | {meaning} |", spec.view, fields(spec));
}

fn fields(spec: &OpSpec) -> String {
    let group = |field: &Field| match field.count {
        Count::One => field.name.to_owned(),
        Count::Maybe => format!("{}?", field.name),
        Count::Many => format!("{}*", field.name),
    };
    let groups = |fields: &[Field]| fields.iter().map(group).collect::<Vec<_>>();
    let attrs = spec.attrs.iter().map(|attr| format!("{}{}", attr.name, if attr.required { "" } else { "?" }));
    let sorts = [
        ("(", groups(spec.operands), ")"),
        ("-> ", groups(spec.results), ""),
        ("{", attrs.collect(), "}"),
        ("regions ", groups(spec.regions), ""),
        ("successors ", groups(spec.successors), ""),
    ];
    let present = sorts.iter().filter(|(_, names, _)| !names.is_empty());
    present.map(|(open, names, close)| format!("`{open}{}{close}`", names.join(", "))).collect::<Vec<_>>().join(" ")
}

/// A comment as the text of a table's cell, without rustdoc's links.
fn prose(doc: &str) -> String {
    let (mut text, mut rest) = (String::new(), doc.trim());
    while let Some((before, link)) = rest.split_once("[`")
        && let Some((name, after)) = link.split_once("`]")
    {
        _ = write!(text, "{before}`{name}`");
        rest = after.strip_prefix('(').and_then(|target| target.split_once(')')).map_or(after, |(_, after)| after);
    }
    text.push_str(rest);
    let capital = text.get(..1).map(str::to_uppercase).unwrap_or_default();
    text.replace_range(..capital.len(), &capital);
    text.replace('|', "\\|")
}
