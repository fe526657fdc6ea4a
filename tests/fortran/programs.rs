//! The self-checking programs under `tests/programs`.

use std::fs;
use std::path::Path;

use accolade_test_support::Trial;

use crate::project::Project;
use crate::trial;

const EXPECT: &str = "! expect: ";
/// Starts a line of a program that is not valid for a GPU.
const FOR_CPUS: &str = "! for CPUs only";
/// Starts a line of a program that no kernel can run. A part of the error follows.
const NOT_ON_GPU: &str = "! not on a GPU: ";

pub(crate) fn trials() -> Vec<Trial> {
    let every_mode = ["--acc=serial", "--acc=multicore", "--acc=discrete", "--acc=gpu", "--sanitize"];
    let folders =
        [("correct", &every_mode[..]), ("discrete", &["--acc=discrete", "--acc=gpu"]), ("faults", &["--sanitize"])];
    let mut trials = Vec::new();
    for (folder, modes) in folders {
        for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(folder)).unwrap() {
            let entry = entry.unwrap();
            let text = fs::read_to_string(entry.path()).unwrap();
            for &mode in modes.iter().filter(|&&mode| mode != "--acc=gpu" || !text.contains(FOR_CPUS)) {
                let (name, text) = (entry.file_name().into_string().unwrap(), text.clone());
                trials.push(trial(&[], format!("{folder}/{name} {mode}"), move || check(folder, &name, &text, mode)));
            }
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    trials
}

fn check(folder: &str, name: &str, text: &str, mode: &str) {
    let (project, run) = (Project::new(&[(name, text)]), format!("accolade run {mode} -O2 -w {name}"));
    if let Some(reason) = text.lines().find_map(|line| line.strip_prefix(NOT_ON_GPU)).filter(|_| mode == "--acc=gpu") {
        let output = project.exits(1, &run);
        return assert!(output.lines().any(|line| line.starts_with(name) && line.contains(reason)), "{output}");
    }
    match text.lines().zip(1..).find_map(|(line, number)| Some((line.split_once(EXPECT)?.1, number))) {
        Some((kind, number)) => {
            let output = project.exits(1, &run);
            let (place, kind) = (format!("{name}:{number}:"), format!("error[{kind}]"));
            assert!(output.lines().any(|line| line.contains(&place) && line.contains(&kind)), "{output}");
        }
        None if folder == "faults" => assert_eq!(project.exits(0, &run), ""),
        None => project.is_ok(&run),
    }
}
