//! Reading a command line that was written for nvfortran, gfortran or flang. [`table`] says what each option means.

mod table;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// What `-stdpar` is to flang, and so in each of its jobs.
pub(crate) const STDPAR: &str = "-D_ACCOLADE_STDPAR";

/// Options that are treated alike.
pub(crate) struct Rule {
    /// Separated by commas and white space. A part in brackets is optional, and a final `*` stands for a value, which
    /// follows at once or, after a space, as the next argument.
    spellings: &'static str,
    pub(crate) meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Meaning {
    /// These options of flang, with the value for `*`. They change how a source is read, so `check` needs them too.
    Source(&'static [&'static str]),
    /// The same, for options that change only what is generated or linked.
    Code(&'static [&'static str]),
    /// flang's own. It is listed so that no other rule takes it, or its value.
    Flang,
    /// A list of OpenACC targets or of their features, which may imply a mode.
    Targets,
    /// Asks what the compiler does.
    Notes,
    /// Asks for rules for Make, or says what they are like.
    Dependencies,
    /// Turns off the warnings about extensions to OpenACC, and is these options to flang.
    Quiet(&'static [&'static str]),
    /// Cannot change the results of a correct program.
    Harmless,
    /// Asks for a check or a measurement that flang cannot make.
    Unchecked,
    /// Would change results, and cannot be honoured for this reason.
    Refused(&'static str),
}

/// An option with its value, or an argument that no rule knows.
pub(crate) struct Item<'a> {
    /// As they were given.
    pub(crate) words: &'a [OsString],
    pub(crate) meaning: Option<Meaning>,
    pub(crate) value: &'a OsStr,
}

impl Item<'_> {
    /// What flang is given in its place. The error is a message.
    pub(crate) fn for_flang(&self) -> Result<Vec<OsString>, String> {
        let fill = |option: &&str| match option.strip_suffix('*') {
            Some(start) => [OsStr::new(start), self.value].into_iter().collect(),
            None => OsString::from(option),
        };
        match self.meaning {
            None | Some(Meaning::Flang) => Ok(self.words.to_vec()),
            Some(Meaning::Source(options) | Meaning::Code(options) | Meaning::Quiet(options)) => {
                Ok(options.iter().map(fill).collect())
            }
            Some(Meaning::Refused(reason)) => Err(format!("`{self}` is not supported: {reason}")),
            Some(_) => Ok(Vec::new()),
        }
    }
}

impl std::fmt::Display for Item<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.words.join(OsStr::new(" ")).display().fmt(f)
    }
}

/// Takes the next item off the front of `arguments`. The first rule that matches decides.
pub(crate) fn next_item<'a>(arguments: &mut &'a [OsString]) -> Option<Item<'a>> {
    let all = *arguments;
    let rules = if all.first()?.as_bytes().starts_with(b"-") { table::RULES } else { &[] };
    let matched = rules.iter().find_map(|rule| {
        let (count, value) = rule.spellings().find_map(|spelling| match_spelling(spelling, all))?;
        Some((count, Some(rule.meaning), value))
    });
    let (count, meaning, value) = matched.unwrap_or((1, None, OsStr::new("")));
    Some(Item { words: arguments.split_off(..count)?, meaning, value })
}

/// All the items of a command line.
pub(crate) fn items(mut arguments: &[OsString]) -> impl Iterator<Item = Item<'_>> {
    std::iter::from_fn(move || next_item(&mut arguments))
}

impl Rule {
    fn spellings(&self) -> impl Iterator<Item = &'static str> {
        self.spellings.split(',').map(str::trim)
    }
}

/// How many of `arguments` are that option, and its value.
fn match_spelling<'a>(spelling: &str, arguments: &'a [OsString]) -> Option<(usize, &'a OsStr)> {
    let count = spelling.split(' ').count();
    let mut words = spelling.split(' ').zip(arguments.get(..count)?);
    let value = words.try_fold(&[][..], |_, (pattern, word)| match_word(pattern, word.as_bytes()))?;
    Some((count, OsStr::from_bytes(value)))
}

/// The part of `word` that `*` stands for, if the word matches.
fn match_word<'a>(pattern: &str, word: &'a [u8]) -> Option<&'a [u8]> {
    if let Some((before, rest)) = pattern.split_once('[') {
        let ((optional, after), word) = (rest.split_once(']')?, word.strip_prefix(before.as_bytes())?);
        let longer = word.strip_prefix(optional.as_bytes()).and_then(|word| match_word(after, word));
        return longer.or_else(|| match_word(after, word));
    }
    match pattern.strip_suffix('*') {
        Some(start) => word.strip_prefix(start.as_bytes()),
        None => (word == pattern.as_bytes()).then_some(&[]),
    }
}

#[cfg(test)]
mod tests {
    use std::{env, fs};

    use super::*;

    fn translate(line: &str) -> Result<String, String> {
        let arguments: Vec<OsString> = line.split(' ').map(OsString::from).collect();
        let words = items(&arguments).map(|item| item.for_flang()).collect::<Result<Vec<_>, _>>()?;
        Ok(words.concat().join(OsStr::new(" ")).into_string().unwrap())
    }

    #[test]
    fn options_are_translated_passed_over_or_refused() {
        let nvfortran = "-acc -gpu=cc80,fastmath -fast -tp zen2 -i8 -module mods -Mnovect -Mfree a.f -o -r8";
        assert_eq!(translate(nvfortran).unwrap(), "-O3 -fdefault-integer-8 -Jmods -ffree-form a.f -o -r8");
        let gfortran = "-Wall -Wno-unused-dummy-argument -std=f2008 -Og -isystem inc -Xlinker -s -Wl,-s -lm -tp";
        assert_eq!(translate(gfortran).unwrap(), "-O1 -Iinc -Xlinker -s -Wl,-s -lm -tp");
        assert!(translate("-finit-real=nan -finit-local-zero").unwrap_err().starts_with("`-finit-local-zero` is not"));
    }

    #[test]
    fn no_spelling_is_hidden_by_an_earlier_rule() {
        for rule in table::RULES {
            for spelling in rule.spellings() {
                let example = spelling.replace(['[', ']'], "").replace('*', "x");
                let words: Vec<OsString> = example.split(' ').map(OsString::from).collect();
                let item = items(&words).next().unwrap();
                assert_eq!((item.meaning, item.words.len()), (Some(rule.meaning), words.len()), "{spelling}");
            }
        }
    }

    fn row(rule: &Rule) -> Option<String> {
        let code = |options: &[&str]| format!("`{}`", options.join(" "));
        let effect = match rule.meaning {
            Meaning::Source(options) => format!("{} (source)", code(options)),
            Meaning::Code(options) => code(options),
            Meaning::Flang => return None,
            Meaning::Targets => "[May select a mode](#modes)".to_owned(),
            Meaning::Notes => "Prints the notes of `accolade explain` for each source".to_owned(),
            Meaning::Dependencies => "[Rules for Make](fc.md#build-systems)".to_owned(),
            Meaning::Quiet([]) => "No warnings about extensions to OpenACC".to_owned(),
            Meaning::Quiet(_) => "No warnings".to_owned(),
            Meaning::Harmless => "None".to_owned(),
            Meaning::Unchecked => "None, with a warning".to_owned(),
            Meaning::Refused(reason) => format!("Refused: {reason}"),
        };
        let spellings: Vec<_> = rule.spellings().map(|spelling| code(&[spelling])).collect();
        Some(format!("| {} | {effect} |\n", spellings.join(", ")))
    }

    #[test]
    fn the_manual_shows_the_table() {
        const HEAD: &str = "| Options | Effect |\n|---|---|\n";
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/options.md");
        let page = fs::read_to_string(path).unwrap();
        let rows: String = table::RULES.iter().filter_map(row).collect();
        let expected = format!("{}{HEAD}{rows}", page.split_once(HEAD).unwrap().0);
        if env::var_os("ACCOLADE_BLESS").is_some_and(|value| value == "1") {
            return fs::write(path, expected).unwrap();
        }
        assert!(page == expected, "the table has changed; run this test with ACCOLADE_BLESS=1");
    }
}
