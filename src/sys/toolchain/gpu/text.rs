//! Edits of the LLVM text that flang prints, for which LLVM's tools have no option. Each line is one item.

use std::borrow::Cow;

use accolade_passes::gpu::{ADDRESS_PREFIX, KERNEL_PREFIX};

use super::math;

/// The most lines that a procedure of the library may have and still be copied into its callers. LLVM would otherwise
/// copy nearly everything on a GPU, which makes a `print` take seconds to compile.
const MOST_INLINED_LINES: usize = 60;
const LINKAGES: [&str; 5] = ["internal ", "private ", "linkonce", "weak", "available_externally "];

/// The first symbol that a line names, with any quotes.
pub(super) fn first_symbol(line: &str) -> Option<&str> {
    line.split_once('@').map(|(_, rest)| symbol_at(rest))
}

/// The symbol that `text`, which follows an `@`, starts with.
pub(super) fn symbol_at(text: &str) -> &str {
    let end = match text.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map(|end| end + 2),
        None => text.find(|letter: char| !letter.is_ascii_alphanumeric() && !"_.$-".contains(letter)),
    };
    &text[..end.unwrap_or(text.len())]
}

fn edit_lines<'a>(text: &'a str, edit: impl FnMut(&'a str) -> Cow<'a, str>) -> String {
    text.split_inclusive('\n').map(edit).collect()
}

/// Makes code call the device library for math, and for memory that must not run out unnoticed.
fn redirect_calls(line: &str) -> Cow<'_, str> {
    let Some(callee) = first_symbol(line).filter(|_| !line.starts_with(['@', '!'])) else { return line.into() };
    match if callee == "malloc" { Some("accolade_allocate".to_owned()) } else { math::replacement(callee) } {
        Some(name) => line.replacen(&format!("@{callee}("), &format!("@{name}("), 1).into(),
        None => line.into(),
    }
}

/// Readies a file's device code for a link. Its lines stay for our messages, and go into the PTX if it `has_lines`.
pub(super) fn for_linking(text: &str, has_lines: bool) -> String {
    edit_lines(text, |line| {
        if let Some(rest) = line.strip_prefix("define ") {
            // The host's linker is the judge of procedures that are defined twice.
            let is_kernel = first_symbol(line).is_some_and(|name| name.starts_with(KERNEL_PREFIX));
            let is_settled = is_kernel || LINKAGES.iter().any(|linkage| rest.starts_with(linkage));
            if is_settled { line.into() } else { format!("define weak {rest}").into() }
        } else if line.starts_with('!') && line.contains(" = distinct !DICompileUnit(") {
            line.replace("LineTablesOnly", if has_lines { "DebugDirectivesOnly" } else { "NoDebug" }).into()
        } else {
            redirect_calls(line)
        }
    })
}

/// Gives each variable's address a public definition, which only the runtime sets and no kernel changes.
pub(super) fn with_addresses_set_outside(text: &str) -> String {
    edit_lines(text, |line| {
        match first_symbol(line).filter(|name| line.starts_with('@') && name.starts_with(ADDRESS_PREFIX)) {
            Some(name) => format!("@{name} = externally_initialized constant i64 0, align 8\n").into(),
            None => line.into(),
        }
    })
}

/// Makes a shared library's kernels, which are in its own image, into procedures that nothing calls.
pub(super) fn without_kernels(text: &str) -> String {
    edit_lines(text, |line| match line.strip_prefix("define ") {
        Some(rest) if first_symbol(rest).is_some_and(|name| name.starts_with(KERNEL_PREFIX)) => {
            format!("define internal {rest}").into()
        }
        _ => line.into(),
    })
}

/// Readies the Fortran part of the device library, which has no debug information.
pub(super) fn for_library(text: &str) -> String {
    let mut result = String::new();
    for item in text.split_inclusive("\n}\n") {
        let is_large = item.lines().skip_while(|line| !line.starts_with("define ")).count() > MOST_INLINED_LINES;
        result += &edit_lines(item, |line| match line.strip_suffix(" {\n") {
            Some(header) if is_large && line.starts_with("define ") => format!("{header} noinline {{\n").into(),
            _ => redirect_calls(line),
        });
    }
    result
}

/// Spells bytes for a string of LLVM's.
pub(super) fn escaped(text: &str) -> String {
    text.replace('\\', "\\5C").replace('"', "\\22")
}
