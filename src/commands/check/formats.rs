//! The ways to print findings.

use std::fmt::Write;

use accolade_ir_core::{Diagnostic, Place, Severity};
use accolade_passes::check::Kind;
use serde_json::{Value, json};

use crate::report::Renderer;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Format {
    /// With the source lines, the related places and the mend
    #[default]
    Human,
    /// One line each: FILE:LINE:COLUMN: SEVERITY[KIND]: message
    Short,
    /// A JSON array
    Json,
    /// SARIF 2.1.0, for code scanning services and editors
    Sarif,
}

impl Format {
    pub(super) fn render(self, findings: &[Diagnostic]) -> String {
        match self {
            Self::Human => human(findings),
            Self::Short => findings.iter().map(short).collect(),
            Self::Json => format!("{:#}\n", findings.iter().map(json_finding).collect::<Value>()),
            Self::Sarif => format!("{:#}\n", sarif(findings)),
        }
    }
}

fn kind(finding: &Diagnostic) -> &'static str {
    finding.code().unwrap_or_default()
}

fn human(findings: &[Diagnostic]) -> String {
    let mut renderer = Renderer::for_stream(&std::io::stdout());
    let mut text: String = findings.iter().map(|finding| renderer.render(finding) + "\n").collect();
    if let Some(first) = findings.first() {
        let noun = if findings.len() == 1 { "finding" } else { "findings" };
        _ = writeln!(
            text,
            "{} {noun}. For an example, try `accolade check --explain {}`.",
            findings.len(),
            kind(first)
        );
    }
    text
}

fn short(finding: &Diagnostic) -> String {
    format!("{}: {}[{}]: {}\n", finding.place(), finding.severity(), kind(finding), finding.message())
}

fn json_message(place: &Place, message: &str) -> Value {
    json!({ "file": place.file, "line": place.line, "column": place.column, "message": message })
}

fn json_finding(finding: &Diagnostic) -> Value {
    let mut object = json_message(finding.place(), finding.message());
    object["kind"] = kind(finding).into();
    object["severity"] = finding.severity().to_string().into();
    object["related"] = finding.notes().iter().map(|(place, note)| json_message(place, note)).collect();
    object["help"] = finding.help().into();
    object
}

fn sarif(findings: &[Diagnostic]) -> Value {
    let rule = |kind: &Kind| {
        let help = json!({ "text": kind.explanation(), "markdown": kind.explanation() });
        json!({ "id": kind.name(), "shortDescription": { "text": kind.summary() }, "help": help })
    };
    let rules: Value = Kind::ALL.iter().map(rule).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "accolade", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(sarif_result).collect::<Value>(),
        }],
    })
}

fn sarif_result(finding: &Diagnostic) -> Value {
    let text =
        finding.help().map_or_else(|| finding.message().to_owned(), |help| format!("{}; {help}", finding.message()));
    json!({
        "ruleId": kind(finding),
        "level": if finding.severity() == Severity::Error { "error" } else { "warning" },
        "message": { "text": text },
        "locations": [{ "physicalLocation": sarif_location(finding.place()) }],
        "relatedLocations": finding.notes().iter().enumerate().map(sarif_related).collect::<Value>(),
    })
}

fn sarif_related((id, (place, note)): (usize, &(Place, String))) -> Value {
    json!({ "id": id, "physicalLocation": sarif_location(place), "message": { "text": note } })
}

fn sarif_location(place: &Place) -> Value {
    let mut location = json!({ "artifactLocation": { "uri": uri(&place.file) } });
    if place.line > 0 {
        location["region"] = json!({ "startLine": place.line, "startColumn": place.column.max(1) });
    }
    location
}

fn uri(path: &str) -> String {
    let mut uri = String::from(if path.starts_with('/') { "file://" } else { "" });
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(byte.into());
        } else {
            _ = write!(uri, "%{byte:02X}");
        }
    }
    uri
}
