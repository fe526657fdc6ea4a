//! The command line: one variant of [`Command`] for each subcommand.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// An OpenACC compiler middle-end: optimise, build and check OpenACC programs.
#[derive(Parser)]
#[command(name = "accolade", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  accolade completions bash > ~/.local/share/bash-completion/completions/accolade"
    )]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

/// Runs the command that `arguments` name. The first argument is the name of the program.
pub(crate) fn run(arguments: Vec<OsString>) -> ExitCode {
    match Cli::parse_from(arguments).command {
        Command::Completions { shell } => print_completions(shell),
    }
}

fn print_completions(shell: clap_complete::Shell) -> ExitCode {
    // The generator panics when a write fails, so it never sees a pipe that may be closed.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "accolade", &mut script);
    if std::io::stdout().write_all(&script).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
