//! Passes on the `acc` dialect. They name no source dialect, and reach its types through interfaces.

pub(crate) mod declare;
pub(crate) mod implicit_data;
pub(crate) mod legalize_data;
pub(crate) mod legalize_serial;
pub(crate) mod offload;
pub(crate) mod pairing;
pub(crate) mod specialize;
pub(crate) mod tiling;
