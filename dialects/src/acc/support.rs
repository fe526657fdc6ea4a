//! The questions whose answers depend on the source language and not on one type.

use std::fmt::Write;

use accolade_ir_core::schema::AddressOf;
use accolade_ir_core::{Attr, Context, Diagnostic, Loc, Type, Unit, ValueId};

use super::{
    DataEntry, Derivation, Purpose, RecipeSpec, Section, Unsupported, VarName, chain_end, derivation, mappable,
};

/// What the `acc` passes ask about the source language. A pipeline installs one in a set-up pass; without that it gets
/// [`DefaultSupport`]. Each method has a default, so implement only those that your language does better.
pub trait OpenAccSupport: Send + Sync {
    /// The name of a variable in the source, or an empty string. By default it is that of the first `acc.var_name`
    /// attribute or data clause on the way back through views, or else the one that its type's interface finds.
    fn variable_name(&self, unit: &Unit, var: ValueId) -> String {
        let given = given_name(unit, chain_end(unit, var, source_of_unnamed)).map(str::to_owned);
        given.or_else(|| mappable(unit.cx(), unit.ty(var))?.variable_name(unit, var)).unwrap_or_default()
    }

    /// The symbol for a recipe. By default it is [`RecipeSpec::name_prefix`] and the spelling of the type.
    fn recipe_name(&self, cx: &Context, spec: &RecipeSpec) -> String {
        let mut name = spec.name_prefix();
        push_spelling(&mut name, cx, spec.ty);
        name
    }

    /// Which whole object `var` is, if that is certain. Two variables with equal answers are the same memory. By
    /// default only the addresses of globals are known.
    fn storage(&self, unit: &Unit, var: ValueId) -> Option<Storage> {
        let op = unit.defining_op(alias_root(unit, var))?;
        Some(Storage::Global(unit.cx().symbol_attr((op.interface::<AddressOf>()?.symbol)(op))))
    }

    /// The error for a case that is valid OpenACC but is not supported yet.
    fn not_supported(&self, cx: &Context, loc: Loc, what: &str) -> Diagnostic {
        Diagnostic::error(cx.place(loc), format_args!("not yet supported: {what}"))
    }
}

impl dyn OpenAccSupport + '_ {
    /// The error for a variable that an interface cannot handle. `what` completes "not yet supported: ... `x`".
    pub fn refusal(&self, unit: &Unit, var: ValueId, loc: Loc, what: &str, reason: &Unsupported) -> Diagnostic {
        let (cx, name) = (unit.cx(), self.variable_name(unit, var));
        let name = if name.is_empty() { "a variable".into() } else { format!("`{name}`") };
        self.not_supported(cx, loc, &format!("{what} {name} of type `{}`: {reason}", cx.spell_type(unit.ty(var))))
    }
}

/// The [`OpenAccSupport`] that knows no source language.
#[derive(Clone, Copy, Debug, Default)]
pub struct DefaultSupport;

impl OpenAccSupport for DefaultSupport {}

/// A whole object in memory; see [`OpenAccSupport::storage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Storage {
    /// What an allocation or an argument refers to.
    Local(ValueId),
    /// The global of this symbol.
    Global(Attr),
    /// The data of the descriptor that is kept in a [`Storage::Local`].
    LocalData(ValueId),
    /// The data of the descriptor that is kept in a [`Storage::Global`].
    GlobalData(Attr),
}

/// The variable that casts and views lead back to from `var`.
pub fn alias_root(unit: &Unit, var: ValueId) -> ValueId {
    chain_end(unit, var, alias_source)
}

fn alias_source(unit: &Unit, var: ValueId) -> Option<ValueId> {
    if let Derivation::Alias(source) = derivation(unit, var)? { Some(source) } else { None }
}

fn source_of_unnamed(unit: &Unit, var: ValueId) -> Option<ValueId> {
    given_name(unit, var).map_or_else(|| alias_source(unit, var), |_| None)
}

fn given_name(unit: &Unit, var: ValueId) -> Option<&str> {
    let op = unit.defining_op(var)?;
    VarName::of(op).map(|name| name.0.as_str()).or_else(|| op.cast::<DataEntry>()?.var_name())
}

/// Appends the spelling of a type, with a stand-in for each character that a bare symbol cannot hold.
pub(crate) fn push_spelling(name: &mut String, cx: &Context, ty: Type) {
    name.extend(cx.spell_type(ty).chars().map(|character| match character {
        '?' => 'U',
        '*' => 'Z',
        '(' | ')' | '[' | ']' | '{' | '}' | '<' | '>' => '_',
        '.' | '_' | '0'..='9' | 'a'..='z' | 'A'..='Z' => character,
        _ => 'X',
    }));
}

impl RecipeSpec {
    /// The start of the recipe's symbol, which tells all but the type: `firstprivatization_section_lb1.ub4_`.
    pub fn name_prefix(&self) -> String {
        let mut name = match self.purpose {
            Purpose::Private => "privatization_".into(),
            Purpose::Firstprivate => "firstprivatization_".into(),
            Purpose::Reduction(operator) => format!("reduction_{}_", operator.keyword()),
        };
        if self.may_be_absent {
            name.push_str("optional_");
        }
        let section = match &self.section {
            Section::Whole => return name,
            Section::Constant(ranges) => ranges.iter().map(|(lower, upper)| format!("lb{lower}.ub{upper}")).collect(),
            Section::Dynamic { rank } => vec!["U".to_owned(); *rank],
        };
        _ = write!(name, "section_{}_", section.join("x"));
        name
    }
}
