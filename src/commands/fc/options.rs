//! The few options that are ours. Everything else on the command line is flang's.

use std::ffi::OsString;
use std::path::Path;

pub(super) use accolade_runtime::abi::Mode;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::sys::toolchain::path_argument;

/// The modes that `--acc=` names, with their help.
const MODES: [(Mode, &str); 3] = [
    (Mode::Multicore, "All cores, sharing the host's memory"),
    (Mode::Discrete, "All cores, with separate copies of the data as on a GPU"),
    (Mode::Serial, "One thread, sharing the host's memory"),
];

/// The option that selects `mode`.
pub(super) fn option_of(mode: Mode) -> String {
    if mode == Mode::Sanitize { "--sanitize".to_owned() } else { format!("--acc={mode}") }
}

fn mode_values() -> impl TypedValueParser<Value = Mode> {
    let values = MODES.map(|(mode, help)| PossibleValue::new(mode.name()).help(help));
    PossibleValuesParser::new(values).try_map(|name| parse_mode(&name))
}

/// The command line of `fc` and `run`. Clap shows it in help and completions, but cannot read flang's options.
#[derive(clap::Args, Default, Debug)]
pub(crate) struct Options {
    /// Where compute regions run [default: multicore; for a link, the mode of the objects]
    #[arg(long = "acc", value_name = "MODE", require_equals = true, value_parser = mode_values())]
    pub(super) mode: Option<Mode>,
    /// Report mapping faults while the program runs; implies --acc=discrete
    #[arg(long)]
    sanitize: bool,
    /// Keep NAME.hlfir.mlir and NAME.lowered.mlir in the current folder
    #[arg(long = "acc-save-temps")]
    pub(super) save_temps: bool,
    /// Sources, objects, archives and flang's options
    #[arg(value_name = "ARGUMENT", allow_hyphen_values = true, value_hint = clap::ValueHint::FilePath)]
    pub(super) flang: Vec<OsString>,
}

impl Options {
    /// The error is a message about wrong usage.
    pub(super) fn parse(arguments: &[OsString]) -> Result<Options, String> {
        let mut options = Options::default();
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let text = argument.to_str().unwrap_or_default();
            match text.split_once('=').unwrap_or((text, "")) {
                ("--acc", value) => {
                    let value =
                        if text == "--acc" { arguments.next().and_then(|next| next.to_str()) } else { Some(value) };
                    options.mode = Some(parse_mode(value.unwrap_or_default())?);
                }
                _ if text == "--sanitize" => options.sanitize = true,
                _ if text == "--acc-save-temps" => options.save_temps = true,
                // OpenACC is always on, and each compilation is told so where it matters.
                _ if text == "-fopenacc" => {}
                // The next argument is for the front end, even if it is spelled like one of ours.
                _ if text == "-Xflang" => options.flang.extend([argument].into_iter().chain(arguments.next()).cloned()),
                _ if text == "--" => options.flang.extend(arguments.by_ref().map(|file| path_argument(file.as_ref()))),
                _ if is_file_like_an_option(argument.as_ref()) => options.flang.push(path_argument(argument.as_ref())),
                _ => options.flang.push(argument.clone()),
            }
        }
        match options.mode {
            _ if !options.sanitize => {}
            None | Some(Mode::Discrete) => options.mode = Some(Mode::Sanitize),
            Some(mode) => {
                return Err(format!("`--sanitize` needs separate memory, and cannot be used with `--acc={mode}`"));
            }
        }
        Ok(options)
    }
}

fn parse_mode(name: &str) -> Result<Mode, String> {
    let known = MODES.into_iter().map(|(mode, _)| mode).find(|mode| mode.name() == name);
    known.ok_or_else(|| format!("`{name}` is not a mode; `--acc=` takes multicore, discrete or serial"))
}

fn is_file_like_an_option(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().starts_with(b"-") && path.extension().is_some() && path.is_file()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Options, String> {
        Options::parse(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn our_options_may_stand_anywhere() {
        let options = parse("-O2 -fopenacc a.f90 --acc=serial -o a -- -b.f90").unwrap();
        assert_eq!(options.mode, Some(Mode::Serial));
        assert_eq!(options.flang, ["-O2", "a.f90", "-o", "a", "./-b.f90"]);
    }

    #[test]
    fn an_option_for_the_front_end_keeps_its_value() {
        assert_eq!(parse("-Xflang -fopenacc -c").unwrap().flang, ["-Xflang", "-fopenacc", "-c"]);
    }

    #[test]
    fn the_sanitizer_needs_discrete_memory() {
        assert_eq!(parse("--sanitize --acc discrete").unwrap().mode, Some(Mode::Sanitize));
        assert!(parse("--acc=multicore --sanitize").is_err());
        assert!(parse("--acc=gpu").is_err());
    }
}
