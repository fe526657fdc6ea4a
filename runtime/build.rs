//! Compiles this crate a second time, as the static library that `accolade fc` links into programs.
//!
//! Stable Cargo cannot hand one package's library file to another, so the crate exports the bytes itself.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const MAGIC: &[u8] = b"!<arch>\n";
const HEADER_LEN: usize = 60;

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(static_library)");
    if cfg!(not(feature = "library")) {
        return;
    }
    let variable = |name| env::var_os(name).expect("Cargo sets the variables of build scripts");
    let folder = PathBuf::from(variable("OUT_DIR"));
    let whole = folder.join("libwhole.a");
    let status = Command::new(variable("RUSTC"))
        .args(["src/lib.rs", "--crate-name=accolade_runtime", "--crate-type=staticlib", "--edition=2024"])
        .args(["--cfg=static_library", r#"--cfg=feature="library""#, "--cap-lints=allow"])
        .args(["-Copt-level=2", "-Clto=fat", "-Ccodegen-units=1"])
        .args(["-Cpanic=abort", "-Crelocation-model=pic", "-Cdebuginfo=0", "--target"])
        .arg(variable("TARGET"))
        .arg("-o")
        .arg(&whole)
        .status()
        .expect("rustc starts");
    assert!(status.success(), "rustc could not build the runtime as a static library");
    let archive = first_object_only(&fs::read(&whole).expect("rustc wrote the library"));
    let library = folder.join("libaccolade_rt.a");
    fs::write(&library, archive).expect("the output folder is writable");
    // The standard library's debug information is most of what is left. Without `strip`, links are only slower.
    let _ = Command::new("strip").args(["--strip-debug", "--enable-deterministic-archives"]).arg(&library).status();
}

/// Keeps the one object that link-time optimisation made. The other members are the compiler's builtins: they are
/// most of the file, and would replace the routines of libm and libgcc in the user's program.
fn first_object_only(archive: &[u8]) -> Vec<u8> {
    assert!(
        archive.starts_with(MAGIC) && archive[MAGIC.len()..].starts_with(b"/ "),
        "a System V archive with an index"
    );
    let index = member_at(archive, MAGIC.len());
    let word = |position: usize| u32::from_be_bytes(index[4 * position..][..4].try_into().unwrap()) as usize;
    let names = index[4 + 4 * word(0)..].split_inclusive(|&byte| byte == 0);
    let symbols: Vec<(usize, &[u8])> = (1..=word(0)).map(word).zip(names).collect();
    let (ours, _) = *symbols.iter().find(|(_, name)| name == b"accolade_start\0").expect("the runtime is in the index");
    let kept: Vec<&[u8]> = symbols.iter().filter(|(offset, _)| *offset == ours).map(|(_, name)| *name).collect();

    let names = kept.concat();
    let object_offset = MAGIC.len() + HEADER_LEN + (4 + 4 * kept.len() + names.len()).next_multiple_of(2);
    let count = (kept.len() as u32).to_be_bytes();
    let index = [&count[..], &(object_offset as u32).to_be_bytes().repeat(kept.len()), &names].concat();
    [MAGIC, &member("/", &index), &member("runtime.o/", member_at(archive, ours))].concat()
}

fn member_at(archive: &[u8], offset: usize) -> &[u8] {
    let size = String::from_utf8_lossy(&archive[offset + 48..offset + 58]).trim().parse().expect("a member's size");
    &archive[offset + HEADER_LEN..][..size]
}

fn member(name: &str, contents: &[u8]) -> Vec<u8> {
    let header = format!("{name:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", 0, 0, 0, 644, contents.len());
    [header.as_bytes(), contents, &b"\n"[..contents.len() % 2]].concat()
}
