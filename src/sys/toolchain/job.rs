//! The commands that flang's driver would run. Reading them, we take every option that flang takes.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::process::{Command, Output};

/// The options of `flang -fc1` that make it generate code.
const CODE_ACTIONS: [&str; 4] = ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"];

/// What `flang -###` printed.
pub(crate) struct Plan {
    /// Empty if flang refused the arguments, or answers them itself, as it does `--version`.
    pub(crate) jobs: Vec<Job>,
    /// The lines that say which flang this is.
    pub(crate) banner: Vec<u8>,
    /// The driver's own warnings and errors.
    pub(crate) messages: Vec<u8>,
}

impl Plan {
    pub(super) fn parse(output: Output) -> Plan {
        let mut plan = Plan { jobs: Vec::new(), banner: Vec::new(), messages: Vec::new() };
        let contains = |line: &[u8], word: &[u8]| memchr::memmem::find(line, word).is_some();
        let mut rest = &output.stderr[..];
        while !rest.is_empty() {
            if rest.starts_with(b" \"") {
                plan.jobs.push(Job::parse(&mut rest));
                continue;
            }
            let line = rest.split_off(..memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1)).unwrap_or(&[]);
            let is_message = contains(line, b"warning: ") || contains(line, b"error: ");
            if is_message { &mut plan.messages } else { &mut plan.banner }.extend(line);
        }
        if !output.status.success() || contains(&plan.messages, b"error: ") {
            plan.jobs.clear();
        }
        plan
    }
}

/// One command: a compilation or a link.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub(crate) program: OsString,
    pub(crate) arguments: Vec<OsString>,
}

impl Job {
    /// Takes a line of words in double quotes, in which a backslash protects the next character.
    fn parse(text: &mut &[u8]) -> Job {
        let mut words = Vec::new();
        let mut word: Option<Vec<u8>> = None;
        while let Some(&byte) = text.split_off_first() {
            match (byte, &mut word) {
                (b'\n', None) => break,
                (b'"', None) => word = Some(Vec::new()),
                (b'"', Some(_)) => words.extend(word.take().map(OsString::from_vec)),
                (b'\\', Some(word)) => word.extend(text.split_off_first()),
                (_, Some(word)) => word.push(byte),
                (_, None) => {}
            }
        }
        let mut words = words.into_iter();
        Job { program: words.next().unwrap_or_default(), arguments: words.collect() }
    }

    /// Whether the job runs flang's front end on Fortran source.
    pub(crate) fn is_fortran(&self) -> bool {
        self.has("-fc1") && self.values("-x").any(|language| language.as_encoded_bytes().starts_with(b"f95"))
    }

    pub(crate) fn generates_code(&self) -> bool {
        CODE_ACTIONS.iter().any(|action| self.has(action))
    }

    pub(crate) fn is_link(&self) -> bool {
        let name = Path::new(&self.program).file_name().unwrap_or_default().to_string_lossy();
        name.split(['-', '.']).any(|part| matches!(part, "ld" | "lld" | "mold"))
    }

    pub(crate) fn optimises(&self) -> bool {
        self.values("-O").last().is_some_and(|level| level != "0")
    }

    /// Whether `-stdpar` was given.
    pub(crate) fn offloads_concurrent(&self) -> bool {
        self.values("-D").any(|name| name == &super::options::STDPAR["-D".len()..])
    }

    pub(crate) fn wants_debug_info(&self) -> bool {
        self.arguments.iter().any(|option| option.as_encoded_bytes().starts_with(b"-debug-info-kind="))
    }

    /// The file that the job writes, unless that is standard output.
    pub(crate) fn output_file(&self) -> Option<&Path> {
        self.values("-o").last().filter(|output| *output != "-").map(Path::new)
    }

    /// The file that a compilation reads.
    pub(crate) fn input(&self) -> &Path {
        Path::new(self.arguments.last().map_or(OsStr::new(""), OsString::as_os_str))
    }

    /// The same compilation, of a file of MLIR.
    pub(crate) fn reading_mlir(&self, input: &Path) -> Job {
        let mut job = self.reading(input);
        // A job ends with `-x LANGUAGE FILE`.
        job.arguments.iter_mut().nth_back(1).into_iter().for_each(|language| *language = "mlir".into());
        job
    }

    /// The same compilation, of another file.
    pub(crate) fn reading(&self, input: &Path) -> Job {
        let mut job = self.clone();
        job.arguments.pop();
        job.arguments.push(input.into());
        job
    }

    /// The files that the job may read by name: for a link, every argument but the output.
    pub(crate) fn inputs(&self) -> Vec<&Path> {
        if !self.is_link() {
            return vec![self.input()];
        }
        self.arguments.windows(2).filter(|pair| pair[0] != "-o").map(|pair| Path::new(&pair[1])).collect()
    }

    pub(crate) fn has(&self, option: &str) -> bool {
        self.arguments.iter().any(|argument| argument == option)
    }

    /// The values of an option: the next argument, or for a one-letter option also the rest of the same one.
    pub(crate) fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a OsStr> {
        self.arguments.iter().enumerate().filter_map(move |(index, argument)| {
            match argument.as_encoded_bytes().strip_prefix(option.as_bytes())? {
                [] => self.arguments.get(index + 1).map(OsString::as_os_str),
                joined => (option.len() == 2).then(|| std::os::unix::ffi::OsStrExt::from_bytes(joined)),
            }
        })
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command
    }

    /// The same compilation, made to do something other than generate code, into another file.
    pub(crate) fn command_with_action(&self, action: &str, output: &Path) -> Command {
        let mut command = Command::new(&self.program);
        let mut arguments = self.arguments.iter();
        while let Some(argument) = arguments.next() {
            if argument == "-o" {
                arguments.next();
            } else if argument != "-fsyntax-only" && !CODE_ACTIONS.iter().any(|action| argument == action) {
                command.arg(argument);
            }
        }
        command.args([action, "-o"]).arg(output);
        command
    }

    /// The same for an action that writes MLIR, which is then in generic form and has locations.
    pub(crate) fn command_with_mlir_action(&self, action: &str, output: &Path) -> Command {
        let mut command = self.command_with_action(action, output);
        // With a local scope, flang does not spell every type twice in search of aliases.
        for option in ["--mlir-print-debuginfo", "--mlir-print-op-generic", "--mlir-print-local-scope"] {
            command.args(["-mmlir", option]);
        }
        command
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_words_keep_their_spaces_and_quotes() {
        let mut text = &br#" "/bin/flang" "-fc1" "-Ia b" "-I" "c" "-x" "f95" "my \"x\".f90"
rest"#[..];
        let job = Job::parse(&mut text);
        assert_eq!(text, b"rest");
        assert_eq!(job.input(), Path::new("my \"x\".f90"));
        assert_eq!(job.values("-I").collect::<Vec<_>>(), ["a b", "c"]);
        assert!(job.is_fortran() && !job.is_link());
    }
}
