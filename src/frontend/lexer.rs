//! Cuts Fortran text of either source form into logical lines: continuations are joined, and comments left out.
//!
//! Nothing is preprocessed. Blanks are dropped outside character constants, which is what fixed form asks for and all
//! that free form needs here, so that one set of rules can read both.

use std::ops::Range;
use std::path::Path;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const FIXED_SUFFIXES: [&str; 8] = ["f", "F", "f77", "ff", "for", "FOR", "fpp", "FPP"];
/// Where a statement starts in fixed form, counted from zero.
pub(super) const STATEMENT_COLUMN: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Form {
    Free,
    Fixed,
}

/// The options of flang that change how text is read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Syntax {
    pub(crate) form: Form,
    /// The last column that counts in fixed form.
    pub(crate) width: usize,
    /// Whether `!$` starts a line of code.
    pub(crate) has_openmp: bool,
    /// Whether a backslash protects the next character of a constant.
    pub(crate) has_escapes: bool,
}

impl Syntax {
    pub(crate) const FREE: Self = Self { form: Form::Free, width: 72, has_openmp: false, has_escapes: false };

    /// How flang reads `source` under `options`.
    pub(crate) fn of(source: &Path, options: &[impl AsRef<std::ffi::OsStr>]) -> Self {
        let is_fixed = source.extension().is_some_and(|suffix| FIXED_SUFFIXES.iter().any(|fixed| suffix == *fixed));
        let mut syntax = Self { form: if is_fixed { Form::Fixed } else { Form::Free }, ..Self::FREE };
        for option in options.iter().filter_map(|option| option.as_ref().to_str()) {
            match option {
                "-ffixed-form" => syntax.form = Form::Fixed,
                "-ffree-form" => syntax.form = Form::Free,
                "-fopenmp" | "-fopenmp-simd" => syntax.has_openmp = true,
                "-fbackslash" | "-fno-backslash" => syntax.has_escapes = option == "-fbackslash",
                _ => {
                    if let Some(width) = option.strip_prefix("-ffixed-line-length") {
                        let width = width.trim_start_matches(['=', '-']).parse().ok();
                        syntax.width = width.filter(|&width| width > STATEMENT_COLUMN).unwrap_or(usize::MAX);
                    }
                }
            }
        }
        syntax
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Kind {
    Code,
    OpenAcc,
    /// Another tool's directive, such as `!$omp` or `!dir$`. Its characters start with the sentinel, less the `!`.
    Foreign,
    /// A line that starts with `#`. It has no characters.
    Preprocessor,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Char {
    /// In lower case, unless it is quoted.
    pub(super) byte: u8,
    /// Whether it is in a character or Hollerith constant.
    pub(super) is_quoted: bool,
    pub(super) follows_blank: bool,
    /// Where it is in the text.
    pub(super) offset: usize,
}

/// A line and its continuation lines.
#[derive(Debug)]
pub(super) struct Line {
    pub(super) kind: Kind,
    pub(super) form: Form,
    pub(super) chars: Vec<Char>,
    /// From the start of its first line to the end of its last, with the line break.
    pub(super) bytes: Range<usize>,
    /// Whether it ends with `&`, though nothing continues it.
    pub(super) is_unfinished: bool,
}

impl Line {
    /// The statements that semicolons separate. A directive is one, even if it is empty.
    pub(super) fn statements(&self) -> impl Iterator<Item = &[Char]> {
        let is_code = self.kind == Kind::Code;
        let parts = self.chars.split(move |char| is_code && char.byte == b';' && !char.is_quoted);
        parts.filter(move |part| !part.is_empty() || !is_code)
    }
}

/// The characters as one word for matching. Each has one byte, and whatever is quoted or not ASCII is a `'`.
pub(super) fn squeezed(chars: &[Char]) -> String {
    chars.iter().map(|it| if it.is_quoted || !it.byte.is_ascii() { '\'' } else { char::from(it.byte) }).collect()
}

/// The characters as Fortran, with one blank wherever the source has any.
pub(super) fn spelled(chars: &[Char]) -> Vec<u8> {
    let blank = |(index, char): (usize, &Char)| (index > 0 && char.follows_blank).then_some(b' ');
    chars.iter().enumerate().flat_map(|item| blank(item).into_iter().chain([item.1.byte])).collect()
}

/// How many bytes of `text` come before its first line.
pub(super) fn start_of(text: &[u8]) -> usize {
    if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// The logical lines of `text`, by where they start.
pub(super) fn lines(text: &[u8], syntax: Syntax) -> Vec<Line> {
    let mut lexer = Lexer { text, syntax, lines: Vec::new(), open: None, constant: Constant::None };
    let mut start = start_of(text);
    while start < text.len() {
        start = lexer.read_line(start);
    }
    lexer.lines
}

/// The kind of constant that the last character was in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Constant {
    None,
    /// With its quote, and whether a backslash has just protected the next character.
    Character(u8, bool),
    /// With the number of characters that are left.
    Hollerith(usize),
}

/// What one line of the file holds.
struct Part {
    kind: Kind,
    /// The label, in fixed form.
    label: Range<usize>,
    body: Range<usize>,
    /// Whether it says that it continues a line.
    is_continuation: bool,
}

struct Lexer<'t> {
    text: &'t [u8],
    syntax: Syntax,
    lines: Vec<Line>,
    /// The last line that is not the preprocessor's.
    open: Option<usize>,
    constant: Constant,
}

impl Lexer<'_> {
    /// Takes in the line at `start`, and returns the start of the next.
    fn read_line(&mut self, start: usize) -> usize {
        let (mut end, mut next) = self.end_of_line(start);
        let first = self.skip_blanks(start..end);
        if first == end {
            return next;
        }
        let is_mark = self.syntax.form == Form::Fixed && first == start + STATEMENT_COLUMN - 1;
        if self.text[first] == b'#' && !is_mark {
            while self.text[end - 1] == b'\\' && next < self.text.len() {
                (end, next) = self.end_of_line(next);
            }
            self.push(Kind::Preprocessor, start..next);
            return next;
        }
        let part = match self.syntax.form {
            Form::Free => self.free_part(first..end),
            Form::Fixed => self.fixed_part(start..end),
        };
        part.into_iter().for_each(|part| self.add(&part, start..next));
        next
    }

    /// Where the line at `start` ends, without and with its line break.
    fn end_of_line(&self, start: usize) -> (usize, usize) {
        let end = memchr::memchr(b'\n', &self.text[start..]).map_or(self.text.len(), |length| start + length);
        (end - usize::from(end > start && self.text[end - 1] == b'\r'), self.text.len().min(end + 1))
    }

    fn skip_blanks(&self, range: Range<usize>) -> usize {
        range.clone().find(|&at| !is_blank(self.text[at])).unwrap_or(range.end)
    }

    fn free_part(&self, line: Range<usize>) -> Option<Part> {
        let (kind, start) = match self.text[line.start] {
            b'!' => {
                self.sentinel(line.start + 1..line.end, |after| after.is_none_or(|it| is_blank(it) || it == b'&'))?
            }
            _ => (Kind::Code, line.start),
        };
        let first = self.skip_blanks(start..line.end);
        let is_continuation = first < line.end && self.text[first] == b'&';
        let body = if is_continuation { first + 1 } else { start }..line.end;
        (kind != Kind::Code || first < line.end).then_some(Part { kind, label: 0..0, body, is_continuation })
    }

    fn fixed_part(&self, line: Range<usize>) -> Option<Part> {
        let (text, limit) = (self.text, |start: usize, width: usize| line.end.min(start.saturating_add(width)));
        let (kind, start) = match text[line.start].to_ascii_lowercase() {
            b'c' | b'*' | b'!' => self.sentinel(line.start + 1..line.end, |_| true)?,
            b'd' => return None,
            b'&' => {
                let body = line.start + 1..limit(line.start, self.syntax.width);
                return Some(Part { kind: Kind::Code, label: 0..0, body, is_continuation: true });
            }
            _ => (Kind::Code, line.start),
        };
        let label_end = limit(line.start, STATEMENT_COLUMN - 1).max(start);
        let tab = (start..limit(line.start, STATEMENT_COLUMN)).find(|&at| text[at] == b'\t');
        let (label, is_continuation, body) = match tab {
            Some(tab) => {
                let has_digit = tab + 1 < line.end && matches!(text[tab + 1], b'1'..=b'9');
                (start..tab, has_digit, tab + 1 + usize::from(has_digit))
            }
            None => {
                let has_mark = label_end < line.end && !matches!(text[label_end], b' ' | b'0');
                (start..label_end, has_mark, limit(label_end, 1))
            }
        };
        let body = body..limit(body, self.syntax.width - STATEMENT_COLUMN);
        let first = [label.clone(), body.clone()].into_iter().flatten().find(|&at| !is_blank(text[at]));
        let is_comment = kind == Kind::Code && first.is_none_or(|at| text[at] == b'!') && !is_continuation;
        (!is_comment && !text[label.clone()].contains(&b'!')).then_some(Part { kind, label, body, is_continuation })
    }

    /// The kind of a line that looks like a comment, and where its sentinel ends. `may_follow` tests the next byte.
    fn sentinel(&self, rest: Range<usize>, may_follow: impl Fn(Option<u8>) -> bool) -> Option<(Kind, usize)> {
        let text = &self.text[rest.clone()];
        let word = text.get(..4).unwrap_or_default().to_ascii_lowercase();
        match &word[..] {
            _ if !word.is_empty() && !may_follow(text.get(4).copied()) && word[1].is_ascii_alphabetic() => None,
            b"$acc" => Some((Kind::OpenAcc, rest.start + 4)),
            b"@acc" => Some((Kind::Code, rest.start + 4)),
            b"$omp" | b"$cuf" | b"dir$" => Some((Kind::Foreign, rest.start + 4)),
            _ => {
                let is_label = |byte: &u8| self.syntax.form == Form::Fixed && byte.is_ascii_digit();
                let is_code = matches!(text, [b'$', next, ..] if is_blank(*next) || *next == b'&' || is_label(next));
                (is_code && self.syntax.has_openmp).then_some((Kind::Code, rest.start + 1))
            }
        }
    }

    fn push(&mut self, kind: Kind, bytes: Range<usize>) {
        self.lines.push(Line { kind, form: self.syntax.form, chars: Vec::new(), bytes, is_unfinished: false });
    }

    fn add(&mut self, part: &Part, bytes: Range<usize>) {
        let open = self.open.map(|open| &self.lines[open]);
        if open.is_some_and(|open| open.is_unfinished && open.kind == Kind::Code) && part.kind != Kind::Code {
            return;
        }
        // A directive's `&` may stand on either line.
        let is_marked = part.is_continuation && (self.syntax.form == Form::Fixed || part.kind != Kind::Code);
        let continues = open.is_some_and(|open| open.kind == part.kind && (open.is_unfinished || is_marked));
        if !continues {
            (self.open, self.constant) = (Some(self.lines.len()), Constant::None);
            self.push(part.kind, bytes.clone());
            if part.kind == Kind::Foreign {
                let sentinel = self.skip_blanks(bytes.clone()) + 1;
                self.read(sentinel..sentinel + 4, false);
            }
            self.read(part.label.clone(), false);
        }
        self.read(part.body.clone(), !(continues && part.is_continuation));
        let line = &mut self.lines[self.open.expect("a line was opened")];
        line.bytes.end = bytes.end;
        match squeezed(line.chars.get(..9).unwrap_or(&line.chars)).as_str() {
            "dir$free" if line.kind == Kind::Foreign => self.syntax.form = Form::Free,
            "dir$fixed" if line.kind == Kind::Foreign => self.syntax.form = Form::Fixed,
            _ => {}
        }
    }

    /// Adds the characters of `range` to the open line.
    fn read(&mut self, range: Range<usize>, mut follows_blank: bool) {
        let (text, is_free) = (self.text, self.syntax.form == Form::Free);
        let line = &mut self.lines[self.open.expect("a line was opened")];
        line.is_unfinished = false;
        for offset in range.clone() {
            let (byte, was_quoted) = (text[offset], self.constant != Constant::None);
            if byte == b'&' && (is_free || !was_quoted) {
                let next = text[offset + 1..range.end].iter().find(|&&byte| !is_blank(byte));
                if next.is_none_or(|&next| next == b'!' && !was_quoted) {
                    line.is_unfinished = true;
                    return;
                }
            }
            self.constant = match (self.constant, byte) {
                (Constant::Character(quote, false), _) if byte == quote => Constant::None,
                (Constant::Character(quote, is_protected), _) => {
                    Constant::Character(quote, byte == b'\\' && self.syntax.has_escapes && !is_protected)
                }
                (Constant::Hollerith(left), _) if left > 1 => Constant::Hollerith(left - 1),
                (Constant::Hollerith(_), _) => Constant::None,
                (Constant::None, b'!') => return,
                (Constant::None, b'\'' | b'"') => Constant::Character(byte, false),
                (Constant::None, b'h' | b'H') => {
                    hollerith_length(&line.chars).map_or(Constant::None, Constant::Hollerith)
                }
                (Constant::None, _) if is_blank(byte) => {
                    follows_blank = true;
                    continue;
                }
                (Constant::None, _) => Constant::None,
            };
            let is_quoted = was_quoted || self.constant != Constant::None;
            let byte = if is_quoted { byte } else { byte.to_ascii_lowercase() };
            line.chars.push(Char { byte, is_quoted, follows_blank: follows_blank && !was_quoted, offset });
            follows_blank = false;
        }
        // Fixed form pads a line with blanks, which a Hollerith constant may count.
        if let (Constant::Hollerith(left), false) = (self.constant, is_free) {
            let padding = (self.syntax.width - STATEMENT_COLUMN).saturating_sub(range.len());
            self.constant = if left > padding { Constant::Hollerith(left - padding) } else { Constant::None };
        }
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\x0c')
}

/// The count that `before` ends with, if it stands where a constant can start.
fn hollerith_length(before: &[Char]) -> Option<usize> {
    let start = before.iter().rposition(|char| !char.byte.is_ascii_digit() || char.is_quoted)?;
    let length = squeezed(&before[start + 1..]).parse().ok().filter(|&length| length > 0)?;
    (b"(,=/".contains(&before[start].byte) && !before[start].is_quoted).then_some(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, syntax: Syntax) -> Vec<(Kind, String)> {
        let statements = |line: &Line| {
            line.statements().map(|chars| (line.kind, String::from_utf8(spelled(chars)).unwrap())).collect::<Vec<_>>()
        };
        lines(text.as_bytes(), syntax).iter().flat_map(statements).collect()
    }

    fn code(statements: &[&str]) -> Vec<(Kind, String)> {
        statements.iter().map(|&text| (Kind::Code, text.to_owned())).collect()
    }

    const FIXED: Syntax = Syntax { form: Form::Fixed, ..Syntax::FREE };

    #[test]
    fn free_form_joins_words_and_constants() {
        let text = "\u{feff}DO conc& ! why\r\n ! not\n &urrent; s = 'A;!& &\n  &it''s' // &\n t";
        assert_eq!(read(text, Syntax::FREE), code(&["do concurrent", "s = 'A;!& it''s' // t"]));
    }

    #[test]
    fn fixed_form_has_marks_tabs_and_sequence_fields() {
        let text = format!("C by Smith &\n{:72}X0010\n     1B\n20\tc = 1\n\t2+ 2\n  ! note\n     0d = 3", "   10 a =");
        assert_eq!(read(&text, FIXED), code(&["10 a =b", "20 c = 1+ 2", "d = 3"]));
    }

    #[test]
    fn a_hollerith_constant_holds_anything() {
        assert_eq!(read("      call f(4Ha'!;, b)\n      end", FIXED), code(&["call f(4Ha'!;, b)", "end"]));
    }

    #[test]
    fn directives_are_continued_in_either_form() {
        let expected = [(Kind::OpenAcc, "data copy(a) create(b)".to_owned())];
        assert_eq!(read("  !$ACC data &\n  !$acc copy(a) ! c\n!$acc& create(b)", Syntax::FREE), expected);
        assert_eq!(read("c$acc data\n*$ACC& copy(a) cre\n!$acc+ate(b)", FIXED), expected);
        assert_eq!(read("!$accelerate\n!$ x = 1", Syntax::FREE), []);
        assert_eq!(
            read("!$ x = 1\n!@acc y = 2", Syntax { has_openmp: true, ..Syntax::FREE }),
            code(&["x = 1", "y = 2"])
        );
    }
}
