//! All that building device code knows of NVIDIA. The rest of it is in `gpu/library/nvptx.ll`.

use std::path::{Path, PathBuf};
use std::{env, fmt};

use crate::sys::toolchain::{Error, Result, find_program};

pub(super) const TRIPLE: &str = "nvptx64-nvidia-cuda";
/// The part of the device library that is in LLVM's text.
pub(super) const PRIMITIVES: &str = include_str!("../../../../gpu/library/nvptx.ll");
/// What the driver defines when it loads an image.
pub(super) const DRIVER_FUNCTIONS: [&str; 3] = ["malloc", "free", "vprintf"];
/// Makes libdevice round its square roots correctly.
pub(super) const MATH_OPTION: &str = "-nvvm-reflect-add=__CUDA_PREC_SQRT=1";
/// The bytes of local memory that a thread can have.
pub(super) const MAX_FRAME: usize = 512 << 10;

const MATH_OVERRIDE: &str = "ACCOLADE_GPU_MATH";
const LIBDEVICE: &str = "nvvm/libdevice/libdevice.10.bc";
const PACKAGED_MATH: [&str; 2] =
    ["/usr/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc", "/usr/lib/clc/nvptx64--.bc"];

/// A compute capability, and the oldest PTX that has both it and `alloca`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) struct Capability(u32, u32);

impl Capability {
    /// Older GPUs do not schedule the lanes of a warp apart, which the library's locks need.
    const OLDEST: Self = Self(70, 73);
    const KNOWN: [Self; 9] = [
        Self::OLDEST,
        Self(75, 73),
        Self(80, 73),
        Self(86, 73),
        Self(87, 74),
        Self(89, 78),
        Self(90, 78),
        Self(100, 86),
        Self(120, 87),
    ];

    /// The one whose PTX runs on all of these GPUs that are supported, such as 80 for `cc80`.
    pub(crate) fn for_all(numbers: &[u32]) -> std::result::Result<Self, String> {
        let newest_for = |&number: &u32| Self::KNOWN.into_iter().rfind(|known| known.0 <= number);
        match (numbers.iter().filter_map(newest_for).min(), numbers.iter().max()) {
            (None, Some(number)) => Err(format!("`cc{number}` is too old; kernels need cc{} or later", Self::OLDEST.0)),
            (found, _) => Ok(found.unwrap_or_default()),
        }
    }

    /// LLVM's name for the processor, and the feature that selects the version of PTX.
    pub(super) fn processor(self) -> [String; 2] {
        [format!("sm_{}", self.0), format!("+ptx{}", self.1)]
    }
}

impl Default for Capability {
    fn default() -> Self {
        Self::OLDEST
    }
}

/// The bitcode that has `sin` and its kin.
pub(crate) enum MathLibrary {
    /// CUDA's.
    Libdevice(PathBuf),
    /// LLVM's, for OpenCL.
    Libclc(PathBuf),
}

impl MathLibrary {
    pub(crate) fn find() -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let toolkit_of = |tool| Some(find_program(Path::new(tool))?.canonicalize().ok()?.parent()?.parent()?.into());
        let toolkits = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(variable);
        let toolkits = toolkits.chain(["nvcc", "ptxas"].into_iter().filter_map(toolkit_of));
        let usual = toolkits.chain(["/usr/local/cuda".into()]).map(|toolkit| toolkit.join(LIBDEVICE));
        let path = match variable(MATH_OVERRIDE) {
            Some(path) if path.is_file() => Ok(path),
            Some(path) => Err(format!("{MATH_OVERRIDE} is `{}`, which is not a file", path.display())),
            None => usual.chain(PACKAGED_MATH.map(PathBuf::from)).find(|path| path.is_file()).ok_or_else(|| {
                "kernels need a math library, and there is none\n  install one (on Debian and Ubuntu, `apt install \
                 libclc-22`), or set CUDA_HOME to a CUDA toolkit"
                    .to_owned()
            }),
        };
        let path = path.map_err(Error::Message)?;
        let is_libdevice = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libdevice"));
        Ok(if is_libdevice { Self::Libdevice(path) } else { Self::Libclc(path) })
    }

    pub(super) fn path(&self) -> &Path {
        let (Self::Libdevice(path) | Self::Libclc(path)) = self;
        path
    }

    /// Its symbol for a function of C's, if it has one. The parameters are `f` for `float`, `d` and `i`.
    pub(super) fn symbol(&self, name: &str, parameters: &str) -> Option<String> {
        match self {
            Self::Libdevice(_) => Some(format!("__nv_{name}{}", if parameters.contains('f') { "f" } else { "" })),
            Self::Libclc(_) => (!super::math::is_bessel(name)).then(|| format!("_Z{}{name}{parameters}", name.len())),
        }
    }
}

impl fmt::Display for MathLibrary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if matches!(self, Self::Libdevice(_)) { "libdevice" } else { "libclc" };
        write!(f, "{name} at {}", self.path().display())
    }
}

/// Each function of the PTX that has local memory, with its bytes.
pub(super) fn frames(ptx: &str) -> impl Iterator<Item = (&str, usize)> {
    let mut function = "";
    ptx.lines().filter_map(move |line| {
        function = line.split_once("// @").map_or(function, |(_, name)| name);
        let (_, size) = line.strip_prefix("\t.local ")?.strip_suffix("];")?.rsplit_once('[')?;
        Some((function, size.parse().ok()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_supported_gpu_decides() {
        let processor = |numbers: &[u32]| Capability::for_all(numbers).map(|it| it.processor().join(" "));
        assert_eq!(processor(&[]).unwrap(), "sm_70 +ptx73");
        assert_eq!(processor(&[90, 60, 80]).unwrap(), "sm_80 +ptx73");
        assert_eq!(processor(&[103]).unwrap(), "sm_100 +ptx86");
        assert!(processor(&[35, 60]).unwrap_err().contains("`cc60` is too old"));
    }
}
