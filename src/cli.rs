//! The command line: one variant of [`Command`] for each subcommand.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::{check, explain, fc, opt};
use crate::sys::threads::Jobserver;

/// An OpenACC compiler middle-end: optimise, build and check OpenACC programs.
#[derive(Parser)]
#[command(name = "accolade", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Read MLIR, verify it, run passes on it and write it
    Opt(Box<opt::Arguments>),
    /// Compile and link OpenACC Fortran, with the options of flang, gfortran or nvfortran
    #[command(after_help = fc::FC_EXAMPLES, arg_required_else_help = true)]
    Fc(fc::Options),
    /// Build OpenACC Fortran in a temporary folder, and run it
    #[command(after_help = fc::RUN_EXAMPLES, arg_required_else_help = true)]
    Run(fc::Options),
    /// Find data-mapping faults without running the program
    #[command(after_help = check::EXAMPLES, arg_required_else_help = true)]
    Check(check::Arguments),
    /// Say what the compiler does: implicit clauses, transfers and parallel loops
    #[command(after_help = explain::EXAMPLES, arg_required_else_help = true)]
    Explain(explain::Arguments),
    /// Report the toolchain that was found, and what is missing
    Doctor,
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
    Jobserver::inherited();
    // Clap cannot read flang's options, so for `fc` and `run` it gets only the requests for help.
    if let [_, name, rest @ ..] = &arguments[..]
        && rest.first().is_some_and(|first| first != "--help" && first != "-h")
    {
        match name.to_str() {
            Some("fc") => return fc::fc(rest),
            Some("run") => return fc::run(rest),
            _ => {}
        }
    }
    match parse(arguments.clone()) {
        Command::Opt(arguments) => opt::run(&arguments),
        Command::Fc(_) => fc::fc(&arguments[2..]),
        Command::Run(_) => fc::run(&arguments[2..]),
        Command::Check(arguments) => check::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Doctor => fc::doctor(),
        Command::Completions { shell } => print_completions(shell),
    }
}

fn parse(mut arguments: Vec<OsString>) -> Command {
    let mut command = Cli::command();
    if let Some(opt) = command.find_subcommand("opt").filter(|_| arguments.get(1).is_some_and(|name| name == "opt")) {
        let options = arguments.split_off(2);
        arguments.extend(opt::respell(opt, options));
    }
    if arguments.get(1).is_some_and(|name| name == "check" || name == "explain") {
        let options = check::respell(&arguments.split_off(2));
        arguments.extend(options.unwrap_or_else(|message| command.error(ErrorKind::UnknownArgument, message).exit()));
    }
    Cli::from_arg_matches_mut(&mut command.get_matches_from(arguments)).unwrap_or_else(|error| error.exit()).command
}

fn print_completions(shell: clap_complete::Shell) -> ExitCode {
    // The generator panics when a write fails, so it never sees a pipe that may be closed.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "accolade", &mut script);
    if std::io::stdout().write_all(&script).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
