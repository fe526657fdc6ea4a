//! How the time and memory of `accolade opt --acc-pipeline` grow with the input, and shrink with threads.

mod common;

use common::fortran::{globals, hlfir, kernels};
use common::measure::{Inputs, accolade, medians};

/// A way to grow, and the input at a scale of 1 or 10.
type Growth = (&'static str, fn(usize) -> Inputs);

const GROWTHS: [Growth; 4] = [
    ("functions", |scale| Inputs::new([hlfir(&kernels(200 * scale, 3, 0))])),
    ("the length of one function", |scale| Inputs::new([hlfir(&kernels(1, 300 * scale, 0))])),
    ("globals", |scale| Inputs::new([hlfir(&globals(1000 * scale))])),
    ("files", |scale| Inputs::new(vec![hlfir(&kernels(4, 3, 0)); 50 * scale])),
];

fn main() {
    let command = accolade("--acc-pipeline");
    println!("| Ten times the input, by | Input | Time | Memory |\n|---|---|---|---|");
    for (name, make) in GROWTHS {
        let inputs = [1, 10].map(make);
        let [small, large] = medians([(&inputs[0], &command), (&inputs[1], &command)]);
        let (time, memory) = (large.seconds / small.seconds, large.megabytes / small.megabytes);
        println!("| {name} | {:.0} MB | {time:.1}x | {memory:.1}x |", inputs[1].megabytes);
    }

    let large = Inputs::new([hlfir(&kernels(640, 3, 0))]);
    let commands = ["--acc-pipeline -j1", "--acc-pipeline -j2", "-j2"].map(accolade);
    let [one, two, plain] = medians(commands.each_ref().map(|command| (&large, command.as_str())));
    println!("\nOn one module of {:.0} MB:", large.megabytes);
    println!("- two threads are {:.2} times as fast as one;", one.seconds / two.seconds);
    println!("- `--acc-pipeline` takes {:.2} times as long as a plain read and write.", two.seconds / plain.seconds);
}
