//! Running the lowering pipeline on what flang's front end wrote.

use std::path::Path;

use super::options::Mode;
use crate::toolchain::{Error, Result};

pub(super) fn lower_file(input: &Path, _output: &Path, mode: Mode) -> Result<()> {
    Err(Error::Message(format!("`{}` cannot be lowered for `{mode}`: there is no pipeline", input.display())))
}
