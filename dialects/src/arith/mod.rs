//! The `arith` dialect: constants, and arithmetic on integers and floats.
//!
//! ```
//! use accolade_dialects::{arith, registry};
//! use accolade_ir_core::{Builder, Context, Loc, Type, Unit};
//!
//! let cx = Context::new(&registry());
//! let mut unit = Unit::new(&cx);
//! let b = &mut Builder::top_level(&cx, &mut unit, Loc::UNKNOWN);
//! let six = arith::int(b, 6, Type::I32);
//! let square = arith::mul(b, six, six);
//! assert_eq!((arith::constant_int(b, six), arith::constant_int(b, square)), (Some(6), None));
//! ```

mod attrs;
mod build;
pub(crate) mod casts;
mod ops;

use accolade_ir_core::Registry;
use accolade_ir_core::schema::{AttrKind, Dialect};
pub use attrs::*;
pub use build::*;
pub use casts::{Cast, ExtF, ScalingExtF, ScalingTruncF, TruncF, TruncI};
pub use ops::{
    AddExtended, CmpF, CmpI, Constant, Exact, FloatBinary, IntBinary, MulExtended, NegF, Overflowing, Select,
};

pub(crate) fn register(registry: &mut Registry) {
    let attrs = [("fastmath", FastMath::read as _), ("overflow", Overflow::read as _)];
    registry.add_dialect(Dialect::new("arith").complete().ops(ops::OPS).ops(casts::OPS).attrs(&attrs));
}
