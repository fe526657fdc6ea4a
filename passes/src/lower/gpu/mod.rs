//! Lowering compute constructs to kernels, and routines to device functions.
//!
//! A gang is a block of threads, which are its lanes; there is one worker. Each construct keeps its body for the host,
//! and gets a **twin** before it: an `scf.execute_region` that launches its kernels. `acc-data-to-runtime` gives both
//! the device's variables, and chooses between them. Device functions stay in the module until [`split`] takes them.
//!
//! 1. `twins` makes the twins and the copies of routines, as the `plan` says. A kernel is then an `acc.parallel`.
//! 2. `kernels` lowers each of those, and each copy, to a function that any lane can run.

mod derived;
mod device;
mod handover;
mod host_calls;
pub(crate) mod kernels;
mod lanes;
mod loops;
mod memory;
mod module;
pub(crate) mod plan;
mod reductions;
mod segments;
mod steering;
pub(crate) mod symbols;
mod temporaries;
pub(crate) mod twins;

use accolade_ir_core::{Attr, Name};

pub use self::derived::{Unsupported, avoid_type_descriptors};
pub use self::module::split;
use super::data::launch;
pub use super::declare::sections::embed;
pub use super::marks::KERNEL_PREFIX;
use super::marks::{DEVICE, LANES, TWIN, is_marked, number};

/// Before a variable's symbol, this names the global that holds its address on the device.
pub const ADDRESS_PREFIX: &str = "accolade_address_";

/// This ends the device's symbol of a `worker` or `vector` routine. All lanes must call such a routine together, and
/// only one a `seq` routine, so the link must not join a call and a definition that disagree.
pub const VECTOR_SUFFIX: &str = "$vector";
/// The same for a `gang` routine.
pub const GANG_SUFFIX: &str = "$gang";
/// This is in the symbol of a variable that the lanes of a gang share, of which there is one for all calls.
pub const SHARED_VARIABLE: &str = "$shared";

/// Marks a kernel of several gangs, and gives the dimension that they lie along. On a loop in a routine, it gives the
/// dimension whose gangs share it.
const DIMENSION: Name<Attr> = Name::new("accolade.dimension");
/// Marks a kernel in which each lane counts as a gang of its own, and which so needs no barriers.
const FLAT: Name<Attr> = Name::new("accolade.flat");
/// Marks a loop that the gangs share.
const ON_GANGS: Name<Attr> = Name::new("accolade.on_gangs");
/// Marks a loop that the lanes of a gang share, and the region that holds it with its private copies.
const ON_LANES: Name<Attr> = Name::new("accolade.on_lanes");
