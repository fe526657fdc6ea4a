//! The few options that are ours, and what those of other compilers ask of us. The rest is flang's.

use std::ffi::OsString;
use std::path::Path;

pub(super) use accolade_runtime::abi::Mode;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::dependencies::Dependencies;
use crate::sys::toolchain::gpu::Capability;
use crate::sys::toolchain::options::{self, Meaning};
use crate::sys::toolchain::{path_argument, response};

/// The modes that `--acc=` names, with their help.
const MODES: [(Mode, &str); 4] = [
    (Mode::Gpu, "An NVIDIA GPU"),
    (Mode::Discrete, "All cores, with separate copies of the data as on a GPU"),
    (Mode::Multicore, "All cores, sharing the host's memory"),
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
    /// Where compute regions run [default: discrete; for a link, the mode of the objects]
    #[arg(long = "acc", value_name = "MODE", require_equals = true, value_parser = mode_values())]
    pub(super) mode: Option<Mode>,
    /// Report mapping faults while the program runs; implies --acc=discrete
    #[arg(long)]
    sanitize: bool,
    /// Keep NAME.hlfir.mlir and NAME.lowered.mlir in the current folder; for a GPU also NAME.device.mlir and OUTPUT.ptx
    #[arg(long = "acc-save-temps")]
    pub(super) save_temps: bool,
    /// Whether to print the notes of `explain` for each source, as `-Minfo` asks.
    #[arg(skip)]
    pub(super) print_notes: bool,
    /// Cleared by `-Wno-openacc-extensions` and `-w`.
    #[arg(skip)]
    pub(super) warn_extensions: bool,
    /// The options that ask for checks which flang cannot make.
    #[arg(skip)]
    pub(super) unchecked: Vec<String>,
    /// The numbers in `-gpu=cc80,cc90`.
    #[arg(skip)]
    pub(super) capabilities: Vec<u32>,
    /// An option of nvfortran's that asks for a GPU in vain.
    #[arg(skip)]
    pub(super) overruled: Option<String>,
    #[arg(skip)]
    pub(super) dependencies: Dependencies,
    /// Sources, objects, archives, and the options of flang, gfortran or nvfortran
    #[arg(value_name = "ARGUMENT", allow_hyphen_values = true, value_hint = clap::ValueHint::FilePath)]
    pub(super) flang: Vec<OsString>,
}

impl Options {
    /// The error is a message about wrong usage.
    pub(super) fn parse(arguments: &[OsString]) -> Result<Options, String> {
        let mut options = Options { warn_extensions: true, ..Options::default() };
        let (arguments, mut targets) = (response::expand(arguments, Path::new(""))?, Targets::default());
        let mut rest = &arguments[..];
        while let Some(item) = options::next_item(&mut rest) {
            let (word, value) = (&item.words[0], item.value.to_str().unwrap_or_default());
            match word.to_str().unwrap_or_default() {
                "--acc" => {
                    options.mode =
                        Some(parse_mode(&rest.split_off_first().cloned().unwrap_or_default().to_string_lossy())?)
                }
                text if text.starts_with("--acc=") => options.mode = Some(parse_mode(&text["--acc=".len()..])?),
                "--sanitize" => options.sanitize = true,
                "--acc-save-temps" => options.save_temps = true,
                "--" => options.flang.extend(std::mem::take(&mut rest).iter().map(|file| path_argument(file.as_ref()))),
                _ if item.words.len() == 1 && is_file_like_an_option(word.as_ref()) => {
                    options.flang.push(path_argument(word.as_ref()))
                }
                _ => options.flang.extend(item.for_flang()?),
            }
            match item.meaning {
                Some(Meaning::Targets) => targets.add(item.to_string(), value),
                Some(Meaning::Notes) => options.print_notes = true,
                Some(Meaning::Quiet(_)) => options.warn_extensions = false,
                Some(Meaning::Unchecked) => options.unchecked.push(item.to_string()),
                Some(Meaning::Dependencies) => options.dependencies.add(&item),
                _ => {}
            }
        }
        options.dependencies.adapt(&mut options.flang);
        let is_stdpar = options.flang.iter().any(|option| option == options::STDPAR);
        options.mode = match options.mode {
            None | Some(Mode::Discrete) if options.sanitize => Some(Mode::Sanitize),
            Some(mode) if options.sanitize => {
                return Err(format!(
                    "`--sanitize` needs separate memory on the host, and cannot be used with `--acc={mode}`"
                ));
            }
            Some(chosen) => Some(chosen),
            None => {
                let mode = targets.mode(is_stdpar);
                options.overruled = targets.gpu.filter(|_| targets.host.is_none() && mode != Some(Mode::Gpu));
                mode
            }
        };
        options.capabilities = targets.capabilities;
        if options.mode == Some(Mode::Gpu) {
            Capability::for_all(&options.capabilities)?;
        }
        Ok(options)
    }
}

/// What the lists of nvfortran's ask for, as in `-acc=multicore` or `-gpu=cc80,mem:managed`.
#[derive(Default)]
struct Targets {
    /// The last option that names a GPU or a kind of one.
    gpu: Option<String>,
    /// The mode for the host's cores, if the last list of targets has those and no GPU.
    host: Option<Mode>,
    is_managed: Option<bool>,
    capabilities: Vec<u32>,
}

impl Targets {
    fn add(&mut self, option: String, list: &str) {
        let has = |words: &[&str]| list.split([',', ':']).any(|word| words.contains(&word));
        let kinds = || list.split([',', ':']).filter_map(|word| word.strip_prefix("cc"));
        self.capabilities.extend(kinds().filter_map(|number| number.parse::<u32>().ok()));
        if has(&["gpu", "tesla", "nvidia"]) {
            (self.gpu, self.host) = (Some(option), None);
        } else if has(&["multicore", "host"]) {
            self.host = Some(if has(&["multicore"]) { Mode::Multicore } else { Mode::Serial });
        } else if kinds().next().is_some() {
            self.gpu = Some(option);
        }
        if has(&["managed", "unified", "deepcopy", "nomanaged", "separate"]) {
            self.is_managed = Some(has(&["managed", "unified", "deepcopy"]));
        }
    }

    /// nvfortran gives a program of `-stdpar` managed memory, unless it is told not to.
    fn mode(&self, is_stdpar: bool) -> Option<Mode> {
        let shared = self.is_managed.unwrap_or(is_stdpar).then_some(Mode::Multicore);
        self.host.or(shared).or(self.gpu.as_ref().map(|_| Mode::Gpu))
    }
}

fn parse_mode(name: &str) -> Result<Mode, String> {
    let known = MODES.into_iter().map(|(mode, _)| mode).find(|mode| mode.name() == name);
    known.ok_or_else(|| format!("`{name}` is not a mode; `--acc=` takes gpu, multicore, discrete or serial"))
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
    fn other_compilers_options_imply_a_mode_unless_one_is_chosen() {
        let mode = |line| parse(line).map(|options| options.mode);
        assert_eq!(mode("-acc=multicore -gpu=cc80"), Ok(Some(Mode::Multicore)));
        assert_eq!(mode("-acc=gpu,multicore -gpu=nomanaged"), Ok(Some(Mode::Gpu)));
        assert_eq!(mode("-acc -gpu=cc80"), Ok(Some(Mode::Gpu)));
        assert_eq!(mode("-acc -gpu=lineinfo"), Ok(None));
        assert!(mode("-acc -gpu=cc60").is_err());
        assert_eq!(mode("-gpu=cc80,mem:managed -acc"), Ok(Some(Mode::Multicore)));
        assert_eq!(mode("--acc=discrete -ta=host"), Ok(Some(Mode::Discrete)));
        assert_eq!(mode("-stdpar=gpu"), Ok(Some(Mode::Multicore)));
        assert_eq!(mode("-stdpar -gpu=nomanaged"), Ok(None));
        assert_eq!(mode("-stdpar -acc=gpu -gpu=mem:separate"), Ok(Some(Mode::Gpu)));
        assert_eq!(mode("-stdpar --sanitize"), Ok(Some(Mode::Sanitize)));
    }

    #[test]
    fn two_options_turn_off_the_warnings_about_extensions() {
        let parsed = ["-c", "-w", "-Wno-openacc-extensions"].map(|line| parse(line).unwrap());
        assert_eq!(parsed.each_ref().map(|options| options.warn_extensions), [true, false, false]);
        assert_eq!(parsed.map(|options| options.flang).concat(), ["-c", "-w"]);
    }

    #[test]
    fn the_sanitizer_needs_discrete_memory() {
        assert_eq!(parse("--sanitize --acc discrete").unwrap().mode, Some(Mode::Sanitize));
        assert!(parse("--acc=multicore --sanitize").is_err());
        assert!(parse("--acc=gpu --sanitize").is_err());
    }
}
