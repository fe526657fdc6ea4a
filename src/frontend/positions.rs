//! Where the bytes of a text stand in the user's files, going by its `#line` directives.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use accolade_ir_core::Place;

use super::lexer::{self, Kind, Line};

/// A line of one of the user's files.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Origin<'t> {
    /// As the bytes of its path.
    pub(super) file: &'t [u8],
    pub(super) line: u32,
}

impl Origin<'_> {
    /// The directive that gives this origin to the line after it.
    pub(super) fn directive(self) -> Vec<u8> {
        // flang takes the name as it stands, and has no way to protect these.
        let name = self.file.iter().map(|&byte| if b"\"\n".contains(&byte) { b'?' } else { byte });
        format!("#line {} \"", self.line).bytes().chain(name).chain(*b"\"\n").collect()
    }
}

pub(super) struct Positions<'t> {
    line_starts: Vec<usize>,
    /// The indices of the lines whose origins are given, in order.
    marks: Vec<(usize, Origin<'t>)>,
}

impl<'t> Positions<'t> {
    /// Of `text`, which has `lines` and starts as `file`.
    pub(super) fn new(text: &'t [u8], lines: &[Line], file: &'t [u8]) -> Self {
        let line_starts = [lexer::start_of(text)].into_iter().chain(memchr::memchr_iter(b'\n', text).map(|at| at + 1));
        let mut positions = Self { line_starts: line_starts.collect(), marks: vec![(0, Origin { file, line: 1 })] };
        for line in lines.iter().filter(|line| line.kind == Kind::Preprocessor) {
            if let Some((file, number)) = line_directive(&text[line.bytes.clone()]) {
                let file = file.unwrap_or(positions.origin(line.bytes.start).file);
                positions.marks.push((positions.index(line.bytes.start) + 1, Origin { file, line: number }));
            }
        }
        positions
    }

    fn index(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    pub(super) fn origin(&self, offset: usize) -> Origin<'t> {
        let index = self.index(offset);
        let (first, origin) = self.marks[self.marks.partition_point(|&(first, _)| first <= index) - 1];
        Origin { line: origin.line.saturating_add((index - first) as u32), ..origin }
    }

    /// How many bytes of its line come before `offset`.
    pub(super) fn indent(&self, offset: usize) -> usize {
        offset.saturating_sub(self.line_starts[self.index(offset)])
    }

    pub(super) fn place(&self, offset: usize) -> Place {
        let Origin { file, line } = self.origin(offset);
        Place::new(String::from_utf8_lossy(file), line, self.indent(offset) as u32 + 1)
    }
}

/// The files that the output of the preprocessor comes from.
pub(crate) fn files_in(expanded: &[u8]) -> impl Iterator<Item = PathBuf> {
    let files = expanded.split(|&byte| byte == b'\n').filter_map(|line| line_directive(line)?.0);
    files.map(|file| OsStr::from_bytes(file).into())
}

/// The file and line of `#line 7 "a.f"`, of `# 7 "a.f" 2`, or of flang's own `#line "a.f" 7`.
fn line_directive(text: &[u8]) -> Option<(Option<&[u8]>, u32)> {
    let rest = text.trim_ascii().strip_prefix(b"#")?.trim_ascii_start();
    let rest = rest.strip_prefix(b"line").unwrap_or(rest).trim_ascii_start();
    let quotes = memchr::memchr(b'"', rest).zip(memchr::memrchr(b'"', rest)).filter(|(first, last)| first < last);
    let number = match quotes {
        Some((0, last)) => &rest[last + 1..],
        Some((first, _)) => &rest[..first],
        None => rest,
    };
    let number = str::from_utf8(number).ok()?.trim().parse().ok()?;
    Some((quotes.map(|(first, last)| &rest[first + 1..last]), number))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::lexer::Syntax;

    #[test]
    fn line_directives_are_followed_in_each_spelling() {
        let text = "a\n#line \"x.h\" 10\n b\n#line 20\nc\n# 30 \"y.F\" 2\n\n  d\n#define E \"e\"\nf";
        let positions = Positions::new(text.as_bytes(), &lexer::lines(text.as_bytes(), Syntax::FREE), b"m.F");
        let place = |word: &str| positions.place(text.rfind(word).unwrap()).to_string();
        assert_eq!(
            ["a\n", "b", "c", "d\n", "f"].map(place),
            ["m.F:1:1", "x.h:10:2", "x.h:20:1", "y.F:31:3", "y.F:33:1"]
        );
    }
}
