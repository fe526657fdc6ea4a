//! Which sources need lowering. The detour through MLIR text can cost more than the compilation, so the others are
//! spared it.

use super::declared::reaches_declare;
use super::modules::search_folders;
use super::options::Mode;
use crate::frontend::outline::Outline;
use crate::sys::toolchain::Job;

/// In doubt the answer is yes, and then the front end reports whatever is wrong.
pub(super) fn needs_lowering(job: &Job, mode: Mode) -> bool {
    let defines_directive = job.values("-D").any(|text| Outline::of(text.as_encoded_bytes()).uses_openacc);
    if mode == Mode::Sanitize || defines_directive || !job.input().is_file() {
        return true;
    }
    let folders = search_folders(job);
    let outline = Outline::of_file(job.input(), &folders);
    outline.is_partial || outline.uses_openacc || mode == Mode::Discrete && reaches_declare(outline.used, &folders)
}
