//! Preprocessing a source once, so that its macros, conditions and included files are flang's own.
//!
//! flang's output keeps the line on which each statement starts, but not its columns or continuation lines, and it
//! doubles backslashes. So each statement that no macro has changed is put back as the user wrote it.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::layout::Writer;
use super::lexer::{self, Char, Form, Kind, Line, Syntax};
use super::positions::Positions;
use super::statement;

/// Whether the preprocessor could change `text`, given the names of the macros on the command line.
pub(super) fn is_needed<'m>(text: &[u8], syntax: Syntax, macros: impl Iterator<Item = &'m [u8]>) -> bool {
    let has = |word: &[u8]| memchr::memmem::find(text, word).is_some();
    let includes = |line: &Line| line.statements().any(|it| statement::included_file(it).is_some());
    // These start the names of flang's own macros, and a comment of C's.
    macros.chain([&b"__"[..], b"_OPEN", b"/*"]).any(has)
        || lexer::lines(text, syntax).iter().any(|line| line.kind == Kind::Preprocessor || includes(line))
}

/// The output of `flang -E`, laid out like the files that it comes from, which are found from `folder`.
pub(super) fn restore(expanded: &[u8], syntax: Syntax, folder: &Path) -> Vec<u8> {
    let lines = lexer::lines(expanded, Syntax { has_escapes: true, has_openmp: syntax.has_openmp, ..Syntax::FREE });
    let (positions, mut originals, mut writer) =
        (Positions::new(expanded, &lines, b""), HashMap::new(), Writer::default());
    let mut next = None;
    for line in lines.iter().filter(|line| line.kind != Kind::Preprocessor) {
        let mut origin = positions.origin(line.bytes.start);
        let original = originals
            .entry(origin.file)
            .or_insert_with(|| Original::read(&folder.join(OsStr::from_bytes(origin.file)), syntax));
        if next != Some(origin) {
            writer.resume(origin, 0);
        }
        let start = writer.text.len();
        match original.lines.get(&origin.line) {
            Some((written, _)) if is_same(written, line, &original.text, syntax) => {
                writer.text.extend(original.text[written.bytes.clone()].trim_ascii_end());
                writer.text.push(b'\n');
            }
            written => reword(line, written.map_or(0, |&(_, indent)| indent), syntax, &mut writer),
        }
        origin.line += memchr::memchr_iter(b'\n', &writer.text[start..]).count() as u32;
        next = Some(origin);
    }
    writer.text
}

/// One of the user's files.
struct Original {
    text: Vec<u8>,
    /// By the number of the line where each starts, with its indentation.
    lines: HashMap<u32, (Line, usize)>,
}

impl Original {
    /// A file that cannot be read, as one that a `#line` names, has no lines.
    fn read(path: &Path, syntax: Syntax) -> Self {
        let text = path.is_file().then(|| fs::read(path).ok()).flatten().unwrap_or_default();
        let positions = Positions::new(&text, &[], b"");
        let numbered = lexer::lines(&text, syntax).into_iter().map(|line| {
            let indent = text[line.bytes.clone()].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            (positions.origin(line.bytes.start).line, (line, indent))
        });
        Self { lines: numbered.collect(), text }
    }
}

/// Whether flang would read `written` as `expanded` with no preprocessor. A macro cannot change just blanks or
/// backslashes, which the two spell differently.
fn is_same(written: &Line, expanded: &Line, text: &[u8], syntax: Syntax) -> bool {
    fn essence(line: &Line) -> impl Iterator<Item = u8> {
        line.chars.iter().map(|char| char.byte.to_ascii_lowercase()).filter(|byte| !b" \t\\".contains(byte))
    }
    let mut physical = text[written.bytes.clone()].split(|&byte| byte == b'\n');
    let is_interrupted = physical.any(|line| line.trim_ascii_start().starts_with(b"#"));
    (written.kind, written.form) == (expanded.kind, syntax.form)
        && !(is_interrupted || written.is_unfinished)
        && essence(written).eq(essence(expanded))
}

/// Writes a line as the preprocessor left it.
fn reword(line: &Line, indent: usize, syntax: Syntax, writer: &mut Writer) {
    let label = line.chars.iter().take_while(|char| char.byte.is_ascii_digit()).count();
    let (margin, rest) = match line.kind {
        Kind::OpenAcc => ("!$acc".to_owned(), &line.chars[..]),
        Kind::Foreign => (format!("!{}", lexer::squeezed(&line.chars[..4])), &line.chars[4..]),
        _ => (lexer::squeezed(&line.chars[..label]), &line.chars[label..]),
    };
    let mut is_doubled = false;
    let keeps = |char: &&Char| {
        is_doubled = char.byte == b'\\' && char.is_quoted && !syntax.has_escapes && !is_doubled;
        !is_doubled
    };
    let rest: Vec<_> = rest.iter().filter(keeps).copied().collect();
    if syntax.form == Form::Free {
        writer.text.resize(writer.text.len() + indent, b' ');
    }
    writer.statement(margin.as_bytes(), &lexer::spelled(&rest), syntax);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_macro_changed_is_reworded() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.F90"), "#define N 1\n  s = 'a\\' // & ! c\n   t\n  10 u = N // '\\'").unwrap();
        let expanded = b"#line \"./a.F90\" 1\n\n      s = 'a\\\\' // t\n\n10    u = 1 // '\\\\'\n";
        let text = String::from_utf8(restore(expanded, Syntax::FREE, folder.path())).unwrap();
        assert_eq!(text, "#line 2 \"./a.F90\"\n  s = 'a\\' // & ! c\n   t\n  10 u = 1 // '\\'\n");
    }

    #[test]
    fn a_source_without_macros_is_spared() {
        let needs = |text: &str| is_needed(text.as_bytes(), Syntax::FREE, [&b"SIZE"[..]].into_iter());
        assert!(!needs("include = 1 ! #if"));
        for text in ["n = SIZE", " #if 1", "INCLUDE 'a.h'", "n = __LINE__"] {
            assert!(needs(text), "{text}");
        }
    }
}
