//! Keeping a build from writing over what it was given.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::sys::toolchain::{Error, Job, Result};

const SOURCE_EXTENSIONS: [&str; 13] =
    ["f", "for", "ftn", "fpp", "f77", "f90", "f95", "f03", "f08", "cuf", "inc", "c", "h"];

/// Fails if a job would replace a file that it or an earlier job reads, or would put code in place of a source, as
/// after `-o *.f90`. A job writes its output, and any file of `rules`.
pub(super) fn refuse_overwriting(jobs: &[Job], rules: impl Fn(&Job) -> Option<PathBuf>) -> Result<()> {
    let identity = |path: &Path| fs::metadata(path).ok().filter(|it| it.is_file()).map(|it| (it.dev(), it.ino()));
    let outputs = jobs.iter().enumerate().flat_map(|(index, job)| {
        [("-o", job.output_file().map(Path::to_owned)), ("-MF", rules(job))].map(|output| (index, job, output))
    });
    for (index, job, (option, output)) in outputs {
        let Some((replaced, output)) = output.and_then(|path| Some((identity(&path)?, path))) else { continue };
        let is_source = |extension| SOURCE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
        let problem = if jobs[..=index].iter().flat_map(Job::inputs).any(|input| identity(input) == Some(replaced)) {
            "is also an input"
        } else if !job.has("-E") && output.extension().and_then(|it| it.to_str()).is_some_and(is_source) {
            "would replace a source"
        } else {
            continue;
        };
        let output = output.display();
        return Err(Error::Message(format!("the output `{output}` {problem}; give `{option}` another name")));
    }
    Ok(())
}
