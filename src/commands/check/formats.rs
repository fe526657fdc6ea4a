//! The ways to print findings.

use std::fmt::Write;

use accolade_ir_core::{Diagnostic, Place, Severity};
use accolade_passes::check::{Coverage, Gap, Kind, Share};
use serde_json::{Value, json};

use crate::report::{Renderer, shorten};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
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

/// What a run has to say.
pub(super) struct Results<'r> {
    pub findings: &'r [Diagnostic],
    pub coverage: &'r Coverage,
    pub lists_gaps: bool,
}

impl Results<'_> {
    /// A sentence on how much was covered.
    pub(super) fn extent(&self) -> String {
        let hint = if self.lists_gaps { "" } else { " (see `--gaps`)" };
        match self.coverage.gaps.len() {
            0 => format!("The check {}.", self.coverage),
            count => format!("The check {}, and lost track in {}{hint}.", self.coverage, counted(count, "place")),
        }
    }

    fn gaps(&self) -> Vec<Diagnostic> {
        let remark = |gap: &Gap| {
            Diagnostic::error(shorten(&gap.place), &gap.message).with_severity(Severity::Remark).with_code(gap.reason)
        };
        self.coverage.gaps.iter().filter(|_| self.lists_gaps).map(remark).collect()
    }

    fn json_coverage(&self) -> Value {
        let Coverage { procedures, directives, kernels, gaps, .. } = self.coverage;
        let [procedures, directives, kernels] =
            [procedures, directives, kernels].map(|it: &Share| json!({ "followed": it.followed, "total": it.total }));
        json!({ "procedures": procedures, "directives": directives, "kernels": kernels, "gaps": gaps.len() })
    }
}

impl Format {
    pub(super) fn render(self, results: &Results<'_>) -> String {
        let gaps = results.gaps();
        match self {
            Self::Human => human(results, &gaps),
            Self::Short => results.findings.iter().chain(&gaps).map(short).collect(),
            Self::Json => {
                let [findings, gaps] =
                    [results.findings, &gaps].map(|list| list.iter().map(json_finding).collect::<Value>());
                let whole = json!({ "findings": findings, "gaps": gaps, "coverage": results.json_coverage() });
                format!("{:#}\n", if results.lists_gaps { &whole } else { &whole["findings"] })
            }
            Self::Sarif => format!("{:#}\n", sarif(results, &gaps)),
        }
    }
}

fn kind(finding: &Diagnostic) -> &'static str {
    finding.code().unwrap_or_default()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn human(results: &Results<'_>, gaps: &[Diagnostic]) -> String {
    let mut renderer = Renderer::for_stream(&std::io::stdout());
    let mut text: String = gaps.iter().chain(results.findings).map(|it| renderer.render(it) + "\n").collect();
    if let Some(first) = results.findings.first() {
        let count = counted(results.findings.len(), "finding");
        _ = writeln!(text, "{count}. For an example, try `accolade check --explain {}`.", kind(first));
    }
    text + &results.extent() + "\n"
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

fn sarif(results: &Results<'_>, gaps: &[Diagnostic]) -> Value {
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
            "results": results.findings.iter().map(sarif_result).collect::<Value>(),
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": gaps.iter().map(sarif_notification).collect::<Value>(),
            }],
            "properties": { "coverage": results.json_coverage() },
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

fn sarif_notification(gap: &Diagnostic) -> Value {
    json!({
        "descriptor": { "id": kind(gap) },
        "level": "note",
        "message": { "text": gap.message() },
        "locations": [{ "physicalLocation": sarif_location(gap.place()) }],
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
