//! `accolade opt` beside `fir-opt-22` and a plain copy, on the same files. Prints a table.
//!
//! Its arguments are folders of MLIR. With none it measures generated files, and draws `docs/speed.svg`.

mod common;

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use common::IMPLICIT_DATA;
use common::fortran::{derived_types, hlfir, kernels};
use common::measure::{Cost, Inputs, accolade, medians};

const TOOLS: [(&str, &str); 3] =
    [("fir-opt-22", "#9aa0a6"), ("accolade opt", "#1a73e8"), ("cp (the limit)", "#34a853")];

/// A workload's name, and the cost of each of [`TOOLS`].
type Row = (String, [Cost; 3]);

fn main() -> io::Result<()> {
    println!("| Workload | fir-opt-22 | Accolade | `cp` | Speed | Memory |\n|---|---|---|---|---|---|");
    // Cargo adds `--bench`.
    let folders: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if !folders.is_empty() {
        return folders.iter().try_for_each(|folder| {
            compare(folder, &Inputs::new(texts_below(folder.as_ref())?));
            Ok(())
        });
    }
    let workloads = [
        ("One large module", Inputs::new([hlfir(&kernels(640, 3, 0))])),
        ("One type-heavy module", Inputs::new([hlfir(&derived_types(33))])),
        ("Small files", Inputs::new((0..72).map(|seed| hlfir(&kernels(1 + seed % 3, 2, seed))))),
    ];
    let rows = workloads.map(|(name, inputs)| compare(name, &inputs));
    fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/speed.svg"), chart(&rows))
}

/// The `.mlir` and `.fir` files below `folder`, in the order of their names. There must be one.
fn texts_below(folder: &Path) -> io::Result<Vec<String>> {
    let (mut pending, mut files) = (vec![folder.to_owned()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            fs::read_dir(path)?.try_for_each(|entry| entry.map(|entry| pending.push(entry.path())))?;
        } else if path.extension().is_some_and(|extension| extension == "mlir" || extension == "fir") {
            files.push(path);
        }
    }
    if files.is_empty() {
        return Err(io::Error::other(format!("`{}` is no folder of .mlir or .fir files", folder.display())));
    }
    files.sort();
    files.iter().map(fs::read_to_string).collect()
}

fn compare(name: &str, inputs: &Inputs) -> Row {
    let (passes, cores) = (format!("'--pass-pipeline={IMPLICIT_DATA}'"), rayon::current_num_threads());
    let (theirs, ours) = (format!("ls *.mlir | xargs -P{cores} -I@ fir-opt-22 {passes} @ -o out/@"), accolade(&passes));
    let [expected, written] = [&theirs, &ours].map(|command| {
        inputs.run(command);
        (0..inputs.files).map(|number| inputs.output(number)).collect::<Vec<_>>()
    });
    let differing = expected.iter().zip(&written).filter(|(expected, written)| expected != written).count();
    if differing > 0 {
        eprintln!("{name}: {differing} of {} outputs are not the bytes that fir-opt writes", inputs.files);
    }

    let costs @ [theirs, ours, copy] = medians([(inputs, &theirs), (inputs, &ours), (inputs, "exec cp *.mlir out")]);
    let count = if inputs.files > 1 { format!("{} files, ", inputs.files) } else { String::new() };
    let name = format!("{name} ({count}{:.0} MB)", inputs.megabytes);
    let [a, b] = [theirs, ours].map(|cost| format!("{:.0} ms, {:.0} MB", cost.seconds * 1e3, cost.megabytes));
    let (speed, memory) = (theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes);
    println!("| {name} | {a} | {b} | {:.0} ms | {speed:.1}x | {memory:.2}x |", copy.seconds * 1e3);
    (name, costs)
}

fn chart(rows: &[Row]) -> String {
    const BAR: usize = 22;
    let longest = rows.iter().map(|(_, costs)| costs[0].seconds).fold(0.0, f64::max);
    let height = 12 + rows.len() * (BAR * 4 + 8);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='720' height='{height}' font-family='sans-serif' font-size='13'>\n\
         <title>Wall time to read, verify, map implicit data and write</title>\n\
         <rect width='100%' height='100%' fill='white'/>\n"
    );
    for (row, (name, costs)) in rows.iter().enumerate() {
        let top = 8 + row * (BAR * 4 + 8);
        _ = writeln!(svg, "<text x='10' y='{}' font-weight='bold'>{name}</text>", top + 15);
        for (bar, ((tool, colour), cost)) in TOOLS.iter().zip(costs).enumerate() {
            let (y, width) = (top + BAR * (bar + 1), cost.seconds / longest * 510.0);
            _ = writeln!(svg, "<text x='120' y='{}' text-anchor='end'>{tool}</text>", y + 13);
            _ = writeln!(svg, "<rect x='128' y='{y}' width='{width:.1}' height='17' fill='{colour}'/>");
            _ = writeln!(svg, "<text x='{:.0}' y='{}'>{:.0} ms</text>", width + 134.0, y + 13, cost.seconds * 1e3);
        }
    }
    svg + "</svg>\n"
}
