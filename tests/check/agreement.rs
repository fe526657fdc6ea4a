//! The checker and the runtime agree on what each clause does: in generated procedures without conditions, `check` finds
//! the first fault that the sanitizer meets, and nothing where that meets none.
//!
//! `ACCOLADE_PROGRAMS` says how many to run, and `PROPTEST_RNG_SEED` which.

use std::env;
use std::fmt::Write;
use std::process::Command;

use accolade_generator::fortran::{Tape, tapes};
use accolade_test_support::{Outcome, Trial};

use crate::{Project, with_flang};

const BATCH: usize = 100;

pub(crate) fn trials() -> Vec<Trial> {
    let count = env::var("ACCOLADE_PROGRAMS").map_or(BATCH, |count| count.parse().expect("it is a number"));
    let batch = |(number, tapes): (usize, &[Tape])| {
        let bodies: Vec<_> = tapes.iter().map(Writer::body).collect();
        with_flang(format!("agreement::{number}"), move || agree(&bodies))
    };
    tapes(count).chunks(BATCH).enumerate().map(batch).collect()
}

struct Writer<'t> {
    choices: std::slice::Iter<'t, u8>,
    text: String,
}

impl Writer<'_> {
    fn body(tape: &Tape) -> String {
        let mut writer = Writer { choices: tape.iter(), text: "integer :: a(4), b(4)\na = 1\nb = 2\n".to_owned() };
        writer.statements(0);
        writer.text + "!$acc wait\nprint *, a, b\n"
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[usize::from(self.choices.next().copied().unwrap_or(0)) % options.len()]
    }

    fn statements(&mut self, depth: usize) {
        for _ in 0..self.pick(&[1, 2, 3]) {
            self.statement(depth);
        }
    }

    /// Each store has a value of its own, since the sanitizer goes by values.
    fn statement(&mut self, depth: usize) {
        let (x, value) = (self.pick(&["a", "a", "b"]), 10 * self.text.len());
        let queue = self.pick(&["", "", "", "", "async(1)", "async(2)"]);
        let (opening, closing) = match self.pick(&[0, 0, 1, 1, 2, 2, 2, 3, 4, 5, 6]) {
            0 if depth < 3 => {
                let clause = self.pick(&["copy", "copy", "copyin", "copyout", "create", "present"]);
                (format!("!$acc data {clause}({x})"), "!$acc end data".to_owned())
            }
            1 if depth < 3 => {
                let (entry, exit) = (self.pick(&["copyin", "copyin", "create"]), self.pick(&["copyout", "delete"]));
                let finalize = self.pick(&["", "", "", "finalize"]);
                (format!("!$acc enter data {entry}({x})"), format!("!$acc exit data {exit}({x}) {finalize} {queue}"))
            }
            leaf => {
                let text = match leaf {
                    0..=2 => {
                        let clause = self.pick(&["copy", "copy", "copyin", "copyout", "create", "present"]);
                        let old = self.pick(&["0", x]);
                        format!("!$acc serial {clause}({x}) {queue}\n{x} = {old} + {value}\n!$acc end serial")
                    }
                    3 => {
                        let (side, if_present) = (self.pick(&["self", "device"]), self.pick(&["", "if_present"]));
                        format!("!$acc update {side}({x}) {if_present} {queue}")
                    }
                    4 => format!("!$acc {}", self.pick(&["wait", "wait(1)", "wait(1) async(2)"])),
                    5 => format!("{x} = {value}"),
                    _ => format!("print *, {x}"),
                };
                return self.text += &(text + "\n");
            }
        };
        self.text += &(opening + "\n");
        self.statements(depth + 1);
        self.text += &(closing + "\n");
    }
}

/// The line and the kind of each report.
fn reports(output: &str) -> Vec<(usize, &str)> {
    let report = |line| {
        let (place, rest) = str::split_once(line, '[')?;
        Some((place.split(':').nth(1)?.parse().ok()?, rest.split_once(']')?.0))
    };
    output.lines().filter_map(report).collect()
}

fn are_alike(a: (usize, &str), b: (usize, &str)) -> bool {
    let is_bad_value = |kind: &str| kind.starts_with("stale-") || kind == "uninitialized-device";
    // One points at a construct's directive, and the other at its end or its statement. A value can be bad in two ways.
    a == b || [a.1, b.1] == ["missing-wait"; 2] || a.0 == b.0 && is_bad_value(a.1) && is_bad_value(b.1)
}

fn agree(bodies: &[String]) -> Outcome {
    let mut text = "character(8) :: name\ncall get_command_argument(1, name)\nread (name, *) number\n".to_owned();
    (0..bodies.len()).try_for_each(|number| writeln!(text, "if (number == {number}) call case{number}()"))?;
    text += "end\n";
    let mut lines = Vec::new();
    for (number, body) in bodies.iter().enumerate() {
        let first = text.lines().count() + 1;
        write!(text, "subroutine case{number}()\n{body}end\n")?;
        lines.push(first..=text.lines().count());
    }
    let project = Project::with(&[("t.f90", &text)])?;
    let build = project.run(&["fc", "--sanitize", "t.f90", "-o", "t"])?;
    assert_eq!(build.status, Some(0), "{}", build.stderr);
    let checked = project.run(&["check", "--format=short", "t.f90"])?.stdout;

    let (mut differences, mut faulty) = (String::new(), 0);
    for (number, lines) in lines.into_iter().enumerate() {
        let run = Command::new(project.0.path().join("t")).arg(number.to_string()).output()?;
        let printed = String::from_utf8_lossy(&run.stderr);
        let (met, mut found) = (reports(&printed), reports(&checked));
        found.retain(|(line, _)| lines.contains(line));
        faulty += usize::from(!met.is_empty());
        let is_found = |&first: &(usize, &str)| found.iter().any(|&it| are_alike(it, first));
        if !met.first().map_or(found.is_empty(), is_found) {
            let start = lines.start() + 1;
            write!(differences, "\nFrom line {start}, met {met:?} and found {found:?}:\n{}", bodies[number])?;
        }
    }
    assert!(differences.is_empty(), "{differences}");
    assert!(bodies.len() < BATCH || (BATCH / 10..BATCH * 9 / 10).contains(&faulty), "{faulty} are faulty");
    Ok(())
}
