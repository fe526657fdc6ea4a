//! The programs in `kernels/` with OpenACC, beside the same sources with the OpenMP of flang and of gfortran. Any
//! arguments are other programs that have both kinds of directive.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use accolade_test_support::stdout_of;

const ROUNDS: usize = 5;
const ACCOLADE: &str = env!("CARGO_BIN_EXE_accolade");
const BUILDS: [&[&str]; 4] = [
    &[ACCOLADE, "fc", "-O2"],
    &[ACCOLADE, "fc", "-O2", "--acc=multicore"],
    &["flang-22", "-fopenmp", "-O2"],
    &["gfortran", "-fopenmp", "-O3"],
];

fn main() -> std::io::Result<()> {
    let given = env::args_os().skip(1).filter(|argument| argument != "--bench");
    let mut sources: Vec<PathBuf> = given.map(fs::canonicalize).collect::<Result<_, _>>()?;
    if sources.is_empty() {
        let own = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/kernels"))?;
        sources = own.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
        sources.retain(|path| path.extension().is_some_and(|extension| extension == "F90"));
        sources.sort();
    }
    println!("| Kernel | Faster OpenMP | `discrete` | `multicore` |\n|---|---|---|---|");
    let mut logarithms = [0.0; 2];
    for source in &sources {
        let [discrete, multicore, flang, gfortran] = best_times(source)?;
        let (peer, name) = (flang.min(gfortran), source.file_stem().unwrap_or_default().display());
        let ratios = [discrete / peer, multicore / peer];
        println!("| `{name}` | {:.0} ms | {:.2} | {:.2} |", peer * 1e3, ratios[0], ratios[1]);
        logarithms = [0, 1].map(|mode| logarithms[mode] + ratios[mode].ln());
    }
    let [discrete, multicore] = logarithms.map(|sum| (sum / sources.len() as f64).exp());
    println!("| Geometric mean | | {discrete:.2} | {multicore:.2} |");
    Ok(())
}

/// The least wall time of each of [`BUILDS`]. They take turns, so that a noisy machine slows them alike.
fn best_times(source: &Path) -> std::io::Result<[f64; 4]> {
    let folder = tempfile::tempdir()?;
    let programs = [0, 1, 2, 3].map(|number| folder.path().join(number.to_string()));
    for (build, program) in BUILDS.iter().zip(&programs) {
        let mut command = Command::new(build[0]);
        command.args(&build[1..]).arg(source).arg("-o").arg(program).current_dir(&folder);
        stdout_of(&mut command, "").expect("the kernel builds");
    }
    let mut best = [f64::INFINITY; 4];
    for (number, program) in programs.iter().enumerate().cycle().take(ROUNDS * programs.len()) {
        let start = Instant::now();
        stdout_of(&mut Command::new(program), "").expect("the kernel gets the right result");
        best[number] = best[number].min(start.elapsed().as_secs_f64());
    }
    Ok(best)
}
