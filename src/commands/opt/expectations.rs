//! `--verify-diagnostics`: compares the diagnostics of a run with the `expected-error {{...}}` comments of its input.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use accolade_ir_core::{Diagnostic, Place, Source};
use regex_lite::{Captures, Regex};

use super::arguments::Verification;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"expected-(?<kind>error|warning|remark|note)(?<regex>-re)? *(?:@(?<line>[+-]\d+|above|below|unknown))? *\{\{(?<text>.*)\}\}";
    Regex::new(pattern).expect("the pattern is fixed")
});

/// The line of expectations marked `@unknown`, as of places that have none.
const NO_LINE: u32 = 0;

struct Expectation {
    kind: String,
    text: String,
    pattern: Regex,
    comment: Place,
    is_met: bool,
}

/// The expectations of one input, by the line that they are about.
pub(super) struct Expectations {
    file: String,
    by_line: BTreeMap<u32, Vec<Expectation>>,
    malformed: Vec<Diagnostic>,
}

impl Expectations {
    pub(super) fn read(source: &Source, first_line: u32) -> Self {
        let mut all = Self { file: source.name().into(), by_line: BTreeMap::new(), malformed: Vec::new() };
        let mut last_code_line = NO_LINE;
        let mut about_next_code_line = Vec::new();
        for (line, number) in String::from_utf8_lossy(source.text()).lines().zip(first_line..) {
            let Some(comment) = line.contains("expected-").then(|| COMMENT.captures(line)).flatten() else {
                all.add(number, about_next_code_line.drain(..));
                last_code_line = number;
                continue;
            };
            let Some(expectation) = all.parse(&comment, line, number) else { continue };
            match comment.name("line").map_or("+0", |designator| designator.as_str()) {
                "below" => about_next_code_line.push(expectation),
                "above" => all.add(last_code_line, [expectation]),
                "unknown" => all.add(NO_LINE, [expectation]),
                offset => {
                    let line = offset.parse().ok().and_then(|offset| number.checked_add_signed(offset));
                    all.add(line.unwrap_or(u32::MAX), [expectation]);
                }
            }
        }
        all.add(u32::MAX, about_next_code_line);
        all
    }

    fn add(&mut self, line: u32, expectations: impl IntoIterator<Item = Expectation>) {
        expectations.into_iter().for_each(|expectation| self.by_line.entry(line).or_default().push(expectation));
    }

    fn parse(&mut self, comment: &Captures<'_>, line: &str, number: u32) -> Option<Expectation> {
        let start = comment.get(0)?.start();
        let mut place = Place::new(&self.file, number, start as u32 + 1);
        place.excerpt = Some((line.into(), start));
        let text = &comment["text"];
        let pattern = if comment.name("regex").is_some() { embedded_regexes(text) } else { regex_lite::escape(text) };
        match Regex::new(&pattern) {
            Ok(pattern) => Some(Expectation {
                kind: comment["kind"].into(),
                text: text.into(),
                pattern,
                comment: place,
                is_met: false,
            }),
            Err(error) => {
                self.malformed.push(Diagnostic::error(place, format_args!("invalid regular expression: {error}")));
                None
            }
        }
    }

    /// An error for each diagnostic that was not expected and each expectation that was not met. A note may be
    /// expected, but need not be.
    pub(super) fn mismatches(mut self, diagnostics: &[Diagnostic], verification: Verification) -> Vec<Diagnostic> {
        let mut mismatches = std::mem::take(&mut self.malformed);
        for diagnostic in diagnostics {
            let (place, kind, message) = (diagnostic.place(), diagnostic.severity().to_string(), diagnostic.message());
            if !self.meet(place, &kind, message) && verification == Verification::All {
                mismatches.push(Diagnostic::error(place.clone(), format_args!("unexpected {kind}: {message}")));
            }
            diagnostic.notes().iter().for_each(|(place, note)| _ = self.meet(place, "note", note));
        }
        let unmet = self.by_line.into_values().flatten().filter(|expectation| !expectation.is_met);
        mismatches.extend(unmet.map(|Expectation { kind, text, comment, .. }| {
            Diagnostic::error(comment, format_args!("expected {kind} \"{text}\" was not produced"))
        }));
        mismatches
    }

    /// Marks the expectations that describe a message, and says whether there are any.
    fn meet(&mut self, place: &Place, kind: &str, message: &str) -> bool {
        let line = if place.file == self.file { place.line } else { NO_LINE };
        let mut is_expected = false;
        for expectation in self.by_line.get_mut(&line).into_iter().flatten() {
            if expectation.kind == kind && expectation.pattern.is_match(message) {
                (expectation.is_met, is_expected) = (true, true);
            }
        }
        is_expected
    }
}

/// The pattern for a text that is literal except between `{{` and `}}`.
fn embedded_regexes(mut text: &str) -> String {
    let mut pattern = String::new();
    while let Some((literal, rest)) = text.split_once("{{")
        && let Some((regex, rest)) = rest.split_once("}}")
    {
        pattern += &format!("{}(?:{regex})", regex_lite::escape(literal));
        text = rest;
    }
    pattern + &regex_lite::escape(text)
}
