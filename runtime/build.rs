//! Compiles this crate a second time, as the static library that `accolade fc` links into programs.
//!
//! Stable Cargo cannot hand one package's library file to another, so the crate exports the bytes itself.

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(static_library)");
    #[cfg(feature = "library")]
    build_library().expect("the runtime builds as a static library");
}

#[cfg(feature = "library")]
fn build_library() -> Result<(), Box<dyn std::error::Error>> {
    use std::path::PathBuf;
    use std::process::Command;
    use std::{env, fs};

    use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
    use object::read::archive::ArchiveFile;

    let variable = |name| env::var_os(name).expect("Cargo sets the variables of build scripts");
    let [whole, library] = ["libwhole.a", "libaccolade_rt.a"].map(|name| PathBuf::from(variable("OUT_DIR")).join(name));
    let status = Command::new(variable("RUSTC"))
        .args(["src/lib.rs", "--crate-name=accolade_runtime", "--crate-type=staticlib", "--edition=2024"])
        .args(["--cfg=static_library", r#"--cfg=feature="library""#, "--cap-lints=allow", "-Copt-level=2", "-Clto=fat"])
        .args(["-Ccodegen-units=1", "-Cpanic=abort", "-Crelocation-model=pic", "-Cdebuginfo=0", "--target"])
        .args([variable("TARGET"), "-o".into(), whole.clone().into()])
        .status()?;
    assert!(status.success(), "rustc could not build the runtime");

    // Only the object that link-time optimisation made is kept. The other members are the compiler's builtins: they
    // are most of the file, and would replace the routines of libm and libgcc in the user's program.
    let whole = &fs::read(whole)?[..];
    let archive = ArchiveFile::parse(whole)?;
    let start = archive.symbols()?.into_iter().flatten().flatten().find(|symbol| symbol.name() == b"accolade_start");
    let object = archive.member(start.ok_or("the runtime is not in the index")?.offset())?.data(whole)?;
    let member = NewArchiveMember::new(object, &DEFAULT_OBJECT_READER, "runtime.o".to_owned());
    write_archive_to_stream(&mut fs::File::create(&library)?, &[member], ArchiveKind::Gnu, false, None)?;
    // The standard library's debug information is most of what is left. Without `strip`, links are only slower.
    _ = Command::new("strip").args(["--strip-debug", "--enable-deterministic-archives"]).arg(&library).status();
    Ok(())
}
