//! Compiling a source's device module, and keeping the result in its object until the link.

use std::io::{Read, Write};
use std::path::Path;

use accolade_ir_core::Module;
use accolade_passes::gpu::{avoid_type_descriptors, embed};
use accolade_passes::pipelines;
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::lower::{repair_shifts, write};
use crate::frontend::FrontEnd;
use crate::frontend::messages::Log;
use crate::sys::toolchain::{Error, Result, gpu};

/// The section with each source's device code, ended by a NUL and compressed. A linker joins the sections of the
/// objects that it takes.
pub(super) const SECTION: &str = ".accolade.device";
/// The attributes of a module that name the host's processor. Its triple stays, because flang has no way to pass
/// complex numbers on a GPU.
const HOST_PROCESSOR: [&str; 3] = ["fir.target_cpu", "fir.tune_cpu", "fir.target_features"];

/// Compiles `device` by way of the file `mlir`, and puts its code in `host`.
pub(super) fn add_device_code(
    host: &mut Module,
    mut device: Module,
    mlir: &Path,
    front_end: &mut FrontEnd<'_>,
) -> Result<()> {
    avoid_type_descriptors(&mut device, host);
    let mut module = Module::new(device.cx());
    let attributes = device.op().attrs().filter(|(name, _)| !HOST_PROCESSOR.contains(name));
    attributes.for_each(|(name, value)| module.set_attr(name, value));
    *module.units_mut() = std::mem::take(device.units_mut());

    let compiled = front_end.scratch.join("device.ll");
    let job = gpu::compilation(front_end.job, mlir);
    write(&module, mlir)?;
    if pipelines::has_shifts(&module) {
        repair_shifts(front_end, &job)?;
    }
    let command = job.command_with_action("-emit-llvm", &compiled);
    Log::of(front_end.job.input()).run(command, front_end.run, front_end.messages)?;

    let code = gpu::device_code(front_end.job, &compiled)?;
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    let written = encoder.write_all(code.as_bytes()).and_then(|()| encoder.write_all(b"\0"));
    embed(host, SECTION, &written.and_then(|()| encoder.finish()).expect("memory can be written"));
    Ok(())
}

/// The device code of each source in the contents of a [`SECTION`].
pub(super) fn code_in(section: &[u8]) -> Result<Vec<String>> {
    let mut text = String::new();
    if !section.is_empty() {
        let damaged = |error| Error::Message(format!("the device code of an object is damaged: {error}\n  rebuild it"));
        MultiGzDecoder::new(section).read_to_string(&mut text).map_err(damaged)?;
    }
    Ok(text.split_terminator('\0').map(str::to_owned).collect())
}
