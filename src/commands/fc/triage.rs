//! Which sources need lowering. The detour through MLIR text can cost more than the compilation, so the others are
//! spared it.

use super::options::Mode;
use crate::frontend::modules::{reachable, search_folders};
use crate::frontend::outline::Outline;
use crate::frontend::{Syntax, declared};
use crate::sys::toolchain::Job;

/// In doubt the answer is yes, and then the front end reports whatever is wrong.
pub(super) fn needs_lowering(job: &Job, mode: Mode) -> bool {
    let uses_openacc = |outline: &Outline| outline.has_directives || outline.uses_library;
    let mut macros = job.values("-D").map(|text| Outline::of(text.as_encoded_bytes(), Syntax::FREE));
    if mode == Mode::Sanitize || macros.any(|it| uses_openacc(&it)) || !job.input().is_file() {
        return true;
    }
    let outline = Outline::of_job(job);
    outline.is_partial
        || uses_openacc(&outline)
        || outline.has_concurrent && job.offloads_concurrent()
        || outline.has_shifts && job.optimises()
        // With separate memory the runtime must hear of a declared variable's allocation.
        || !mode.shares_memory() && reachable(outline.used, &search_folders(job)).any(|it| declared::is_recorded_in(&it))
}
