//! The GPUs of this machine, as a program would find them.

use crate::device::{Device, cuda};

/// A GPU that programs can use.
#[derive(Clone, Debug)]
pub struct GpuInfo {
    /// The name of the model.
    pub name: String,
    /// The newest interface that its driver offers, such as `CUDA 12.9`.
    pub driver: String,
    /// Its compute capability: major and minor.
    pub capability: (u32, u32),
    /// The bytes of its memory.
    pub memory: usize,
}

/// Loads the driver and lists its GPUs in the order of their numbers, or says why there are none.
pub fn gpus() -> Result<Vec<GpuInfo>, &'static str> {
    let info = |gpu: &cuda::Cuda| {
        let description = gpu.describe();
        let [name, driver] = [description.name, description.driver].map(|text| text.to_string_lossy().into_owned());
        GpuInfo { name, driver, capability: gpu.capability, memory: description.memory }
    };
    Ok(cuda::devices()?.iter().map(info).collect())
}
