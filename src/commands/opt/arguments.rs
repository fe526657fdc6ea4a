//! The command line of `accolade opt`, which also takes the spellings that `mlir-opt` takes.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgAction, Args, Command, ValueEnum};

use super::fortran;
use super::pass_flags::PassFlags;
use super::split::DEFAULT_MARKER;

const EXAMPLES: &str = "\
Examples:
  accolade opt --acc-pipeline --out-dir out/ *.mlir
  accolade opt --acc-pipeline -I modules/ x.f90
  flang-22 -fc1 -fopenacc -emit-hlfir x.f90 -o - | accolade opt --acc-implicit-data
  accolade opt x.mlir --acc-loop-tiling=default-tile-size=16 --cse -o tiled.mlir
  accolade opt x.mlir '--pass-pipeline=builtin.module(func.func(acc-legalize-serial),symbol-dce)'
  accolade opt --acc-verify-pairing -o /dev/null build/

Exit status: 0 on success, 1 if any input or output failed, 2 for wrong usage.";

#[derive(Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub(crate) struct Arguments {
    /// MLIR files, folders of them, Fortran sources, @LIST with a path on each line, or - for standard input (the default)
    #[arg(value_name = "FILE")]
    pub(super) inputs: Vec<PathBuf>,

    /// Write the result to this file instead of standard output
    #[arg(short, long, alias = "o", value_name = "FILE", allow_hyphen_values = true)]
    pub(super) output: Option<PathBuf>,

    /// Write each result to this folder, under its input's name
    #[arg(long, value_name = "DIR", allow_hyphen_values = true, conflicts_with = "output")]
    pub(super) out_dir: Option<PathBuf>,

    /// Use this many threads [default: all cores, or what make's jobserver can spare]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Verify the IR after every pass, not only after the last
    #[arg(long)]
    pub(super) verify_each: bool,

    /// Turn off the caches of the reader, the verifier and the writer, which must change nothing
    #[arg(long, hide = true)]
    pub(super) no_recall: bool,

    /// Treat each part of an input between `// -----` lines as a module of its own
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = DEFAULT_MARKER)]
    #[arg(help_heading = "As in mlir-opt")]
    pub(super) split_input_file: Option<String>,

    /// Succeed only if the diagnostics match the input's `expected-error {{...}}` comments
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    #[arg(help_heading = "As in mlir-opt")]
    pub(super) verify_diagnostics: Option<Verification>,

    /// Changes nothing: unknown dialects always pass through in generic form
    #[arg(long, help_heading = "As in mlir-opt")]
    allow_unregistered_dialect: bool,

    /// Write every op in generic form
    #[arg(long, help_heading = "As in mlir-opt")]
    pub(super) mlir_print_op_generic: bool,

    /// Write locations
    #[arg(long, help_heading = "As in mlir-opt")]
    pub(super) mlir_print_debuginfo: bool,

    /// Write the module to standard error after each pass
    #[arg(long, help_heading = "As in mlir-opt")]
    pub(super) mlir_print_ir_after_all: bool,

    /// Report the time of reading, of each pass and of writing on standard error
    #[arg(long, help_heading = "As in mlir-opt")]
    pub(super) mlir_timing: bool,

    /// The same as -j 1
    #[arg(long, help_heading = "As in mlir-opt")]
    mlir_disable_threading: bool,

    #[command(flatten)]
    pub(super) passes: PassFlags,

    #[command(flatten)]
    pub(super) fortran: fortran::Options,
}

/// Which diagnostics `--verify-diagnostics` accounts for.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Verification {
    All,
    OnlyExpected,
}

impl Arguments {
    pub(super) fn threads(&self) -> Option<NonZeroUsize> {
        if self.mlir_disable_threading { Some(NonZeroUsize::MIN) } else { self.jobs }
    }
}

/// Rewrites LLVM's spellings of the options of `command` as clap's: `-name` for `--name`, and `=true` or `=false`
/// after a flag.
pub(crate) fn respell(command: &Command, words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut words = words.into_iter();
    let mut respelled = Vec::new();
    while let Some(word) = words.next() {
        match word.to_str() {
            Some("--") => respelled.extend(std::iter::once(word).chain(words.by_ref())),
            Some("-o" | "--o" | "--output" | "--out-dir" | "--flang-option") => {
                respelled.extend(std::iter::once(word).chain(words.next()))
            }
            Some("-help") => respelled.push("--help".into()),
            Some(option) if option.starts_with('-') => respelled.extend(respell_option(command, option)),
            _ => respelled.push(word),
        }
    }
    respelled
}

fn respell_option(command: &Command, word: &str) -> Option<OsString> {
    let option = word.strip_prefix("--").unwrap_or(&word[1..]);
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    let Some(argument) = command.get_arguments().find(|argument| argument.get_long() == Some(name)) else {
        // A misspelt `-some-pass` is reported whole, not as a run of short options.
        let is_long = name.contains('-') && !name.starts_with(['o', 'I', 'D', 'J']);
        return Some(if is_long { format!("--{option}").into() } else { word.into() });
    };
    match (argument.get_action(), value) {
        (ArgAction::SetTrue, "false" | "0") => None,
        (ArgAction::SetTrue, "true" | "1") => Some(format!("--{name}").into()),
        _ => Some(format!("--{option}").into()),
    }
}
