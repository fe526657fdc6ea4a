//! Lets `check` and `explain` take a compiler's options, which clap cannot read.

use std::ffi::OsString;

use super::inputs::joined;
use crate::sys::toolchain::options::{self, Meaning};

/// `arguments`, with each option of a compiler as `-I`, `-D` or `--flang`. The error is a message about wrong usage.
pub(crate) fn respell(mut arguments: &[OsString]) -> Result<Vec<OsString>, String> {
    let mut respelled = Vec::new();
    while let Some(item) = options::next_item(&mut arguments) {
        let word = item.words[0].to_str().unwrap_or_default();
        let given: Vec<OsString> = match (word.strip_prefix("--flang="), item.meaning) {
            _ if word == "--" => return Ok([&respelled, item.words, arguments].concat()),
            (Some(option), _) => vec![option.into()],
            _ if word == "--flang" && !arguments.is_empty() => arguments.split_off(..1).unwrap_or_default().to_vec(),
            (_, None | Some(Meaning::Flang)) => {
                respelled.extend_from_slice(item.words);
                continue;
            }
            (_, Some(Meaning::Code(_))) => continue,
            _ => item.words.to_vec(),
        };
        for item in options::items(&given) {
            for option in item.for_flang()? {
                let is_ours = [b"-I", b"-D"].iter().any(|start| option.as_encoded_bytes().starts_with(*start));
                respelled.push(if is_ours { option } else { joined("--flang=", option) });
            }
        }
    }
    Ok(respelled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compilers_options_become_ours() {
        let words = |line: &str| line.split(' ').map(OsString::from).collect::<Vec<_>>();
        let given = words("-acc -fast -i8 -I a --flang -Mfree --flang=-funsigned -j 2 x.f -- -r8");
        let ours = "--flang=-fdefault-integer-8 -Ia --flang=-ffree-form --flang=-funsigned -j 2 x.f -- -r8";
        assert_eq!(respell(&given), Ok(words(ours)));
    }
}
