//! The self-checking programs under `tests/programs`.

use std::fs;
use std::path::Path;

use accolade_test_support::Trial;

use crate::project::Project;
use crate::trial;

const EXPECT: &str = "! expect: ";

pub(crate) fn trials() -> Vec<Trial> {
    let every_mode = ["--acc=serial", "--acc=multicore", "--acc=discrete", "--acc=gpu", "--sanitize"];
    let folders =
        [("correct", &every_mode[..]), ("discrete", &["--acc=discrete", "--acc=gpu"]), ("faults", &["--sanitize"])];
    let mut trials = Vec::new();
    for (folder, modes) in folders {
        for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(folder)).unwrap() {
            let entry = entry.unwrap();
            for &mode in modes {
                let (name, text) =
                    (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap());
                trials.push(trial(&[], format!("{folder}/{name} {mode}"), move || check(folder, &name, &text, mode)));
            }
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    trials
}

fn check(folder: &str, name: &str, text: &str, mode: &str) {
    let (project, run) = (Project::new(&[(name, text)]), format!("accolade run {mode} -O2 -w {name}"));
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
