//! Every cache of the reader, the verifier and the writer. None may change a result, and
//! [`Registry::without_recall`](crate::Registry::without_recall) turns all of them off.
//!
//! Compilers repeat themselves: nearly all of flang's bytes are types that it has spelled before, and most of its ops
//! agree with an earlier one in their **parts**, which are the kind, the attributes less the text of any
//! [`Label`](crate::schema::Label), and the groups and types of the operands and results.
//!
//! | Cache | For | Remembers |
//! |---|---|---|
//! | [`Spellings`] | Reader | The type or attribute that each spelling stands for |
//! | [`Stamps`] | Reader | The parts of each line. Ops from alike lines get one [`Form`] |
//! | [`Verdicts`] | Verifier | The forms and parts that have passed the rules about an op alone |
//! | [`Texts`] | Writer | The spelling of each type and attribute |
//! | [`Templates`] | Writer | The text of each set of parts, with gaps for operands and labels |
//!
//! They rest on three rules:
//!
//! - An edit of an op's parts takes its form away.
//! - `verify_parts` looks only at an op's parts. Debug builds run it anyway, and compare.
//! - An op's syntax depends only on its parts. That is so of a format with no hand-written piece; other ops are recalled
//!   only if [their registry vouches](crate::Registry::vouch_for_syntax) for them. Debug builds write each op anyway,
//!   and compare.

mod form;
mod line;
mod memo;
mod spellings;
mod stamps;
mod templates;
mod texts;
mod verdicts;

pub(crate) use form::Form;
pub(super) use spellings::Spellings;
pub(super) use stamps::{NewLine, Stamps};
pub(super) use templates::{Filler, Templates};
pub(super) use texts::Texts;
pub(crate) use verdicts::{FormVerdicts, Verdicts};
