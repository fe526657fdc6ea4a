//! The declarations of the ops.

pub(super) mod atomic;
pub(super) mod constructs;
pub(super) mod data;
pub(super) mod declarative;
pub(super) mod directives;
pub(super) mod recipes;

use accolade_ir_core::schema::{Array, DenseArray, Effect, Optional};

use super::DeviceType;

/// The device type of each value, or group of values, of a clause; or the device types for which it has no value.
type DeviceTypes = Optional<Array<DeviceType>>;
/// The length of each group of values of a clause.
type Segments = Optional<DenseArray<32>>;

/// The effects of an op that must keep its place among the other directives.
const ORDERED: &[(Effect, &str)] = &[(Effect::Read, ""), (Effect::Write, "")];
