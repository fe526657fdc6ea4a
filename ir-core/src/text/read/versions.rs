//! Telling the user when an error comes of text that another release of LLVM printed.

use super::Reader;
use super::tokens::ascii;
use crate::{Diagnostic, OpKind};

/// The release whose syntax is read.
const LLVM: u32 = 22;

/// For a name that a dialect lacks.
pub(super) const MAY_BE_LATER: &str = "the text may be from a later LLVM; Accolade reads the syntax of LLVM 22";

/// Adds to `error` which release wrote `text`, if the text says so and it is another.
pub(crate) fn name_other_version(error: Diagnostic, text: &[u8]) -> Diagnostic {
    match producer_version(text) {
        Some(version) if version != LLVM => {
            let order = if version > LLVM { "a later" } else { "an earlier" };
            error.with_help(format_args!(
                "this text is from {order} LLVM, version {version}; Accolade reads the syntax of LLVM {LLVM}"
            ))
        }
        _ => error,
    }
}

/// The major version in flang's `llvm.ident = "flang version 22.1.0"`.
fn producer_version(text: &[u8]) -> Option<u32> {
    fn after<'a>(text: &'a [u8], mark: &str) -> Option<&'a [u8]> {
        Some(&text[memchr::memmem::find(text, mark.as_bytes())? + mark.len()..])
    }
    let ident = after(text, "llvm.ident = \"")?.split(|&byte| byte == b'"').next()?;
    ascii(after(ident, "version ")?.split(|byte| !byte.is_ascii_digit()).next()?).parse().ok()
}

impl Reader<'_> {
    /// The error for the next word, if it names an attribute of `kind`. LLVM 22 has such attributes in the dictionary,
    /// and later releases in the op's own syntax.
    #[cold]
    pub(super) fn later_clause(&self, kind: OpKind) -> Option<Diagnostic> {
        let letters = |name: &[u8]| -> Vec<u8> {
            name.iter().filter(|&&byte| byte != b'_').map(u8::to_ascii_lowercase).collect()
        };
        let (word, op) = (self.peek_name(), kind.name());
        kind.spec().attrs.iter().any(|attr| letters(attr.name.as_bytes()) == letters(word)).then(|| {
            self.error(format_args!("`{}` here is a later LLVM's syntax for `{op}`", ascii(word)))
                .with_help(format_args!("Accolade reads the syntax of LLVM {LLVM}"))
        })
    }

    /// `error`, from the custom form of a `kind`, or a better one if that form is another release's.
    #[cold]
    pub(super) fn suspect_version(&self, error: Diagnostic, kind: OpKind) -> Diagnostic {
        if error.help().is_some() || !error.message().starts_with("expected") || self.at_end() {
            return error;
        }
        let is_unsettled = self.cx.registry().dialect_of(kind.name()).is_some_and(|dialect| dialect.is_unsettled);
        match self.later_clause(kind) {
            Some(better) => better,
            None if is_unsettled => error.with_help(format_args!(
                "Accolade reads LLVM {LLVM}'s syntax for `{}`, and a later or an earlier LLVM has another",
                kind.name()
            )),
            None => error,
        }
    }
}
