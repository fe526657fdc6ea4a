//! The properties that the fuzz targets check. Each panics when its property fails.

use accolade_dialects::registry;
use accolade_ir_core::{Module, Source, WriteOptions};
use accolade_passes::{Catalog, Pipeline};

fn read(text: &[u8]) -> Result<Module, String> {
    let module = Module::read(&registry(), Source::new("input", text.to_vec()));
    module.map_err(|errors| errors.first().expect("a refusal gives its reason").to_string())
}

/// `None` if a type is too long to write.
fn write(module: &Module, generic: bool) -> Option<Vec<u8>> {
    let (mut options, mut text) = (WriteOptions::default(), Vec::new());
    (options.generic, options.locations) = (generic, generic);
    module.write(&options, &mut text).ok().map(|()| text)
}

/// Any bytes are read or refused, and the standard passes take or refuse whatever was read.
pub fn read_and_transform(text: &[u8]) {
    if let Ok(mut module) = read(text) {
        _ = Pipeline::parse(&Catalog::standard(), "acc-pipeline").expect("it is in the catalogue").run(&mut module);
    }
}

/// What was read can be written in either form, and that text reads back to the same text.
pub fn write_then_read(text: &[u8]) {
    let Ok(module) = read(text) else { return };
    for generic in [true, false] {
        let Some(written) = write(&module, generic) else { return };
        let shown = String::from_utf8_lossy(&written);
        let reread = read(&written).unwrap_or_else(|error| panic!("{error}\n{shown}"));
        // As in LLVM, reading an affine expression simplifies it, and reading it again can reorder its terms.
        if !shown.contains("affine_") {
            assert_eq!(String::from_utf8_lossy(&write(&reread, generic).unwrap_or_default()), shown);
        }
    }
}

/// The caches of the reader, the verifier and the writer change nothing.
pub fn read_without_recall(text: &[u8]) {
    let [recalled, plain] = [registry(), registry().without_recall()].map(|registry| {
        let module = Module::read(&registry, Source::new("input", text.to_vec()));
        module.map(|module| [true, false].map(|generic| write(&module, generic)))
    });
    assert_eq!(recalled, plain);
}

/// Any text is parsed as a pipeline or refused, and a pipeline that parses runs on an empty module.
pub fn parse_pipeline(text: &str) {
    if let Ok(pipeline) = Pipeline::parse(&Catalog::standard(), text) {
        _ = pipeline.run(&mut read(b"module { module {} }").expect("it is valid"));
    }
}

/// The directives in any bytes are parsed or refused, and each complaint has a message and a line.
pub fn parse_directives(text: &[u8]) {
    for diagnostic in accolade::directive_diagnostics(text) {
        // A `#line` can give any number.
        let is_moved = text.contains(&b'#');
        assert!(!diagnostic.message().is_empty() && (diagnostic.place().line > 0 || is_moved), "{diagnostic}");
    }
}
