//! The explanation as one page, with no scripts and nothing to fetch.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use accolade_ir_core::Place;
use accolade_passes::explain::{Explanation, Lifetime, Note, Transfer};

use super::{NOTHING_TO_SAY, summary};
use crate::report::{lines_of, shorten};

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>What Accolade does with this program</title>
"#;
const LEGEND: &str = r#"<p class="legend"><span class="bar"></span> on the device
<span class="bar open"></span> ends elsewhere, or never <span class="mark in">▼</span> copied to the device
<span class="mark out">▲</span> copied to the host</p>
"#;
/// How many line numbers label a chart.
const TICKS: u32 = 5;

/// Text that shows as itself, in an element or in a quoted attribute.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            c if c.is_control() && c != '\t' => f.write_char(' '),
            c => f.write_char(c),
        })
    }
}

/// One variable's row in a chart.
#[derive(Default)]
struct Lane<'a> {
    lifetimes: Vec<&'a Lifetime>,
    transfers: Vec<&'a Transfer>,
}

/// All that is said about one file.
#[derive(Default)]
struct Section<'a> {
    index: usize,
    name: String,
    notes: BTreeMap<u32, Vec<&'a Note>>,
    lanes: BTreeMap<&'a str, Lane<'a>>,
}

fn section_of<'s, 'a>(sections: &'s mut BTreeMap<&'a str, Section<'a>>, place: &'a Place) -> &'s mut Section<'a> {
    let index = sections.len();
    sections.entry(&place.file).or_insert_with(|| Section { index, name: shorten(place).file, ..Section::default() })
}

pub(super) fn page(explanation: &Explanation) -> String {
    let mut sections = BTreeMap::new();
    for note in &explanation.notes {
        section_of(&mut sections, &note.place).notes.entry(note.place.line).or_default().push(note);
    }
    for lifetime in &explanation.lifetimes {
        section_of(&mut sections, &lifetime.begin)
            .lanes
            .entry(&lifetime.variable)
            .or_default()
            .lifetimes
            .push(lifetime);
    }
    for transfer in &explanation.transfers {
        section_of(&mut sections, &transfer.place)
            .lanes
            .entry(&transfer.variable)
            .or_default()
            .transfers
            .push(transfer);
    }
    let mut page = format!("{HEAD}<style>\n{}</style>\n", include_str!("page.css"));
    page += "<h1>What Accolade does with this program</h1>\n<ul>";
    summary::lines(&explanation.notes).iter().for_each(|line| _ = write!(page, "<li>{}</li>", Escaped(line)));
    page += "</ul>\n<nav>";
    for section in sections.values().filter(|_| sections.len() > 1) {
        _ = write!(page, r##"<a href="#f{}">{}</a> "##, section.index, Escaped(&section.name));
    }
    page += "</nav>\n";
    if sections.is_empty() {
        _ = writeln!(page, "<p>{NOTHING_TO_SAY}</p>");
    }
    for (file, section) in &sections {
        _ = section.write(&mut page, &lines_of(file));
    }
    page + "</html>\n"
}

impl Section<'_> {
    fn write(&self, page: &mut String, lines: &[String]) -> fmt::Result {
        writeln!(page, r#"<h2 id="f{}">{}</h2>"#, self.index, Escaped(&self.name))?;
        self.write_chart(page)?;
        page.push_str("<h3>Source</h3>\n<div class=\"source\">\n");
        for (number, line) in (1..).zip(lines) {
            self.write_line(page, number, line)?;
        }
        // The source may be gone, or shorter than it was.
        for &number in self.notes.keys().filter(|&&number| number == 0 || number as usize > lines.len()) {
            self.write_line(page, number, "")?;
        }
        writeln!(page, "</div>")
    }

    fn write_line(&self, page: &mut String, number: u32, line: &str) -> fmt::Result {
        let is_directive = line.trim_start().get(1..5).is_some_and(|sentinel| sentinel.eq_ignore_ascii_case("$acc"));
        let class = if is_directive { "line directive" } else { "line" };
        writeln!(
            page,
            r#"<div class="{class}" id="f{}-{number}" data-line="{number}">{}</div>"#,
            self.index,
            Escaped(line)
        )?;
        for note in self.notes.get(&number).into_iter().flatten() {
            write!(page, r#"<div class="note {0}"><b>{0}</b><span>"#, note.topic.name())?;
            for (index, piece) in note.text.split('`').map(Escaped).enumerate() {
                if index % 2 == 0 { write!(page, "{piece}") } else { write!(page, "<code>{piece}</code>") }?;
            }
            page.push_str("</span></div>\n");
        }
        Ok(())
    }

    fn write_chart(&self, page: &mut String) -> fmt::Result {
        let lines = self.lanes.values().flat_map(|lane| {
            let ends = lane.lifetimes.iter().flat_map(|&it| [Some(it.begin.line), end_below(it)]).flatten();
            ends.chain(lane.transfers.iter().map(|transfer| transfer.place.line))
        });
        let Some((first, last)) = lines.clone().min().zip(lines.max()) else { return Ok(()) };
        // Lines fill the middle of the track, which leaves room for bars that run on.
        let x = |line: u32| 2.0 + 92.0 * f64::from(line - first) / f64::from((last - first).max(1));
        write!(
            page,
            "<h3>Lifetimes on the device, by line</h3>\n{LEGEND}<div class=\"chart\">\n<div></div><div class=\"axis\">"
        )?;
        for line in (first..=last).step_by((last - first).div_ceil(TICKS).max(1) as usize) {
            write!(page, r#"<span style="left:{:.2}%">{line}</span>"#, x(line))?;
        }
        page.push_str("</div>\n");
        for (variable, lane) in &self.lanes {
            write!(page, r#"<code>{}</code><div class="track">"#, Escaped(variable))?;
            self.write_lane(page, lane, x)?;
            page.push_str("</div>\n");
        }
        writeln!(page, "</div>")
    }

    fn write_lane(&self, page: &mut String, lane: &Lane, x: impl Fn(u32) -> f64) -> fmt::Result {
        let mut link = |class: &str, line: u32, style: String, title: String, label: &str| {
            write!(page, r##"<a class="{class}" href="#f{}-{line}" "##, self.index)?;
            write!(page, r#"style="left:{:.2}%{style}" title="{}">{label}</a>"#, x(line), Escaped(&title))
        };
        for lifetime in &lane.lifetimes {
            let begin = lifetime.begin.line;
            let (class, right) = end_below(lifetime).map_or(("bar open", 100.0), |end| ("bar", x(end)));
            let end =
                lifetime.end.as_ref().map(shorten).map_or("the end".into(), |end| format!("{}:{}", end.file, end.line));
            link(class, begin, format!(";width:{:.2}%", right - x(begin)), format!("from line {begin} to {end}"), "")?;
        }
        for &&Transfer { ref place, is_to_host, .. } in &lane.transfers {
            let (class, label, side) =
                if is_to_host { ("mark out", "▲", "host") } else { ("mark in", "▼", "device") };
            link(class, place.line, String::new(), format!("line {}: to the {side}", place.line), label)?;
        }
        Ok(())
    }
}

/// The line where `lifetime` ends, if that is further down the same file.
fn end_below(lifetime: &Lifetime) -> Option<u32> {
    let end = lifetime.end.as_ref().filter(|end| end.file == lifetime.begin.file)?;
    Some(end.line).filter(|&line| line >= lifetime.begin.line)
}
