//! Keeping a build from writing over what it was given.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::sys::toolchain::{Error, Job, Result};

const SOURCE_EXTENSIONS: [&str; 13] =
    ["f", "for", "ftn", "fpp", "f77", "f90", "f95", "f03", "f08", "cuf", "inc", "c", "h"];

/// Fails if a job would replace a file that it or an earlier job reads, or would put code in place of a source, as
/// after `-o *.f90`.
pub(super) fn refuse_overwriting(jobs: &[Job]) -> Result<()> {
    let identity = |path: &Path| fs::metadata(path).ok().filter(|it| it.is_file()).map(|it| (it.dev(), it.ino()));
    for (index, job) in jobs.iter().enumerate() {
        let Some((output, replaced)) = job.output_file().and_then(|path| Some((path, identity(path)?))) else {
            continue;
        };
        let is_source = |extension| SOURCE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
        let problem = if jobs[..=index].iter().flat_map(Job::inputs).any(|input| identity(input) == Some(replaced)) {
            "is also an input"
        } else if !job.has("-E") && output.extension().and_then(|it| it.to_str()).is_some_and(is_source) {
            "would replace a source"
        } else {
            continue;
        };
        return Err(Error::Message(format!("the output `{}` {problem}; give `-o` another name", output.display())));
    }
    Ok(())
}
