//! The device library, which this executable carries as source. It is compiled, with what it needs of a math library,
//! on first use.

use std::fs;
use std::path::{Path, PathBuf};

use accolade_runtime::abi::Status;

use super::nvidia::{self, Capability};
use super::{Linker, device_job, math, read, text, write};
use crate::sys::toolchain::Result;

macro_rules! sources {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../../../gpu/library/", $name)))),*] };
}

const SOURCES: [(&str, &str); 16] = sources!(
    "library.F90" "allocation.f90" "assignment.f90" "decimals.f90" "descriptors.f90" "editing.f90" "ending.f90"
    "formats.f90" "math.f90" "math_of_kind.f90" "memory.f90" "output.f90" "reductions.f90" "strings.f90"
    "temporaries.f90" "transformations.f90"
);
/// Leaves all but the smallest calls to the link of a program, which knows which of them it needs.
const LITTLE_INLINING: &str = "-inline-threshold=10";
const BITCODE: &str = "library.bc";

impl Linker<'_> {
    /// The bitcode of the library.
    pub(super) fn library(&self) -> Result<PathBuf> {
        let (flang, definitions) = (&self.toolchain.flang, math::definitions(&self.math));
        let math_file = fs::metadata(self.math.path()).ok().map(|file| (file.len(), file.modified().ok()));
        // The runtime's folder is named after this release.
        let release = self.toolchain.support.library_folder();
        let key = (SOURCES, nvidia::PRIMITIVES, &definitions, self.math.path(), math_file, flang.identity(), release);
        let folder = self.toolchain.cache.folder("gpu", key, |folder| self.build_library(&definitions, folder))?;
        Ok(folder.join(BITCODE))
    }

    fn build_library(&self, definitions: &str, folder: &Path) -> Result<()> {
        let file = |name| self.folder.join(name);
        for (name, text) in SOURCES.into_iter().chain([("primitives.ll", nvidia::PRIMITIVES), ("math.ll", definitions)])
        {
            write(&file(name), text)?;
        }
        // As the front end does for a program, so that both pass complex numbers alike.
        let mut front_end = self.toolchain.flang.command();
        front_end.args(["-fc1", "-emit-hlfir", "-O2", "-w", "-module-dir"]).arg(&self.folder);
        self.run(front_end.arg(file("library.F90")).arg("-o").arg(file("library.mlir")))?;
        // No type of the library has default values, so its structure constructors have nothing to initialise.
        let mlir = read(&file("library.mlir"))?.replace("!fir.logical<1>", "i1");
        let lines = mlir.split_inclusive('\n').filter(|line| !line.contains("call @_FortranAInitialize("));
        write(&file("library.mlir"), &lines.collect::<String>())?;
        let job =
            device_job(self.toolchain.flang.path().as_os_str(), &file("library.mlir"), &["-mllvm", LITTLE_INLINING]);
        self.run(&mut job.command_with_action("-emit-llvm", &file("library.ll")))?;
        write(&file("library.ll"), &text::for_library(&read(&file("library.ll"))?))?;

        let (own, whole) = (file("own.bc"), file("whole.bc"));
        self.run(self.llvm_link(&own)?.args(["library.ll", "primitives.ll", "math.ll"].map(file)))?;
        self.run(self.llvm_link(&whole)?.arg(own).args(["--only-needed", "--internalize"]).arg(self.math.path()))?;
        let mut opt = self.optimiser(Capability::default(), &whole, &folder.join(BITCODE))?;
        let public = format!("-internalize-public-api-list={},[!_]*,_Fortran*,__div*", Status::SYMBOL);
        self.run(opt.args([&public, LITTLE_INLINING, nvidia::MATH_OPTION, "-disable-loop-unrolling"]))
    }
}
