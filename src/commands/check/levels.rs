//! Which findings are errors, which are warnings, and which are left out.

use std::collections::HashMap;

use accolade_ir_core::{Diagnostic, Severity};
use accolade_passes::check::Kind;
use clap::builder::{PossibleValue, PossibleValuesParser};

use crate::report::lines_of;

const EVERY_KIND: &str = "all";
const COMMENT_TAG: &str = "accolade:";

/// How a finding is shown; `None` is not at all.
type Level = Option<Severity>;

#[derive(clap::Args)]
pub(super) struct Levels {
    /// Leave out findings of these kinds, or `all`
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = names(), hide_possible_values = true)]
    allow: Vec<String>,
    /// Report these kinds, or `all`, without failing
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = names(), hide_possible_values = true)]
    warn: Vec<String>,
    /// Report these kinds as errors, even if only some paths have them. A kind's own flag beats `all`
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = names(), hide_possible_values = true)]
    deny: Vec<String>,
}

fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(super::kind_values().chain([PossibleValue::new(EVERY_KIND)]))
}

/// The strictest level whose list names `kind`, or else `all`. `lists` gives the list for each level's word.
fn level_among<'a>(kind: &str, lists: impl Fn(&str) -> Vec<&'a str>) -> Option<Level> {
    let levels = [("deny", Some(Severity::Error)), ("warn", Some(Severity::Warning)), ("allow", None)];
    let named = |name| levels.into_iter().find(|(word, _)| lists(word).contains(&name));
    let is_in_all = Kind::from_name(kind).is_none_or(Kind::is_reported_by_default);
    named(kind).or_else(|| named(EVERY_KIND).filter(|_| is_in_all)).map(|(_, level)| level)
}

/// The level that a comment such as `! accolade: allow(leak, stale-host)` on `line` gives `kind`.
fn level_in_comment(line: &str, kind: &str) -> Option<Level> {
    let line = line.to_ascii_lowercase();
    let (_, comment) = line.split_once(COMMENT_TAG).filter(|(code, _)| code.contains('!') || code.contains("//"))?;
    level_among(kind, |word| {
        let groups = comment.split(')').filter_map(|group| group.split_once('('));
        let lists = groups.filter(|(head, _)| head.trim_matches([' ', '\t', ',']) == word);
        lists.flat_map(|(_, list)| list.split(',').map(str::trim)).collect()
    })
}

impl Levels {
    pub(super) fn apply(&self, findings: impl Iterator<Item = Diagnostic>) -> Vec<Diagnostic> {
        let mut files: HashMap<String, Vec<String>> = HashMap::new();
        let leveled = findings.filter_map(|finding| {
            let (place, kind) = (finding.place(), finding.code().unwrap_or_default());
            let lines = files.entry(place.file.clone()).or_insert_with(|| lines_of(&place.file));
            let line = place.line.checked_sub(1).and_then(|index| lines.get(index as usize));
            let level = line.and_then(|line| level_in_comment(line, kind)).or_else(|| self.level(kind));
            let is_wanted = Kind::from_name(kind).is_none_or(Kind::is_reported_by_default);
            let severity = level.unwrap_or(is_wanted.then_some(finding.severity()))?;
            Some(finding.with_severity(severity))
        });
        leveled.collect()
    }

    fn level(&self, kind: &str) -> Option<Level> {
        level_among(kind, |word| {
            let list = match word {
                "deny" => &self.deny,
                "warn" => &self.warn,
                _ => &self.allow,
            };
            list.iter().map(String::as_str).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_sets_the_level_of_the_kinds_that_it_names() {
        let line = "!$acc enter data create(a) ! Accolade: allow(all), deny( leak , not-present )";
        assert_eq!(level_in_comment(line, "leak"), Some(Some(Severity::Error)));
        assert_eq!(level_in_comment(line, "stale-host"), Some(None));
        assert_eq!(level_in_comment("x = 1 ! accolade: warn(leak)", "stale-host"), None);
        assert_eq!(level_in_comment("print *, 'accolade: allow(leak)'", "leak"), None);
    }
}
