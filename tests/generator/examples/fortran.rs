//! Writes generated Fortran programs, twelve to a folder: `cargo run --example fortran -- COUNT FOLDER`.

use std::path::Path;
use std::{env, fs, io};

use accolade_generator::fortran::{sources, tapes};

fn main() -> io::Result<()> {
    let usage = || io::Error::other("give a number of programs and a folder");
    let [count, folder] = &env::args().skip(1).collect::<Vec<_>>()[..] else { return Err(usage()) };
    for (number, batch) in tapes(count.parse().map_err(|_| usage())?).chunks(12).enumerate() {
        let folder = Path::new(folder).join(number.to_string());
        fs::create_dir_all(&folder)?;
        ["library.f90", "main.f90"]
            .iter()
            .zip(sources(batch))
            .try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    }
    Ok(())
}
