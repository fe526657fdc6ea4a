//! The few options that are ours. Everything else on the command line is flang's.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;

use clap::ValueEnum;

use crate::sys::toolchain::path_argument;

/// Where compute regions run, and on which memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, ValueEnum)]
pub(crate) enum Mode {
    /// All cores, sharing the host's memory
    #[default]
    Multicore,
    /// All cores, with separate copies of the data as on a GPU
    Discrete,
    /// One thread, sharing the host's memory
    Serial,
    /// Spelled `--sanitize`.
    #[value(skip)]
    Sanitize,
}

impl Mode {
    pub(super) const ALL: [Mode; 4] = [Mode::Multicore, Mode::Discrete, Mode::Serial, Mode::Sanitize];

    pub(super) fn name(self) -> &'static str {
        match self {
            Mode::Multicore => "multicore",
            Mode::Discrete => "discrete",
            Mode::Serial => "serial",
            Mode::Sanitize => "sanitize",
        }
    }
}

/// Shows the option that selects the mode.
impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Mode::Sanitize { f.write_str("--sanitize") } else { write!(f, "--acc={}", self.name()) }
    }
}

/// The command line of `fc` and `run`. Clap shows it in help and completions, but cannot read flang's options.
#[derive(clap::Args, Default, Debug)]
pub(crate) struct Options {
    /// Where compute regions run [default: multicore; for a link, the mode of the objects]
    #[arg(long = "acc", value_name = "MODE", require_equals = true)]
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
            Some(mode) => return Err(format!("`--sanitize` needs separate memory, and cannot be used with `{mode}`")),
        }
        Ok(options)
    }
}

fn parse_mode(name: &str) -> Result<Mode, String> {
    let unknown = |_| format!("`{name}` is not a mode; `--acc=` takes multicore, discrete or serial");
    Mode::from_str(name, false).map_err(unknown)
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
