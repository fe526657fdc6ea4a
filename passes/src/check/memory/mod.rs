//! What the analysis knows of memory. Each fact has a guard, so that one state serves for all paths.

mod freshness;
mod mappings;
mod region;
mod state;
mod storage;
mod targets;
mod values;

pub(super) use self::freshness::{Defect, Flaw, Queued, Work};
pub(super) use self::mappings::{Attachment, Hold, Mapping, Presence};
pub(super) use self::region::{Region, Selector};
pub(super) use self::state::{Identity, Object, Objects, State};
pub(super) use self::storage::{Cell, ObjectId, Storage, Window};
pub(super) use self::targets::Referent;
pub(super) use self::values::Values;
