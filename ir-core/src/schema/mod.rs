//! Declaring dialects: ops, their syntax, and their attributes' kinds.
//!
//! An op is declared once, in [`ops!`](crate::ops). The reader, the writer, the verifier and the op's typed view all
//! come from that entry.
//!
//! ```
//! use accolade_ir_core::schema::{Dialect, INTEGER, Many, One, Optional, Str, Traits};
//! use accolade_ir_core::{Module, Registry, Source, ops};
//!
//! ops! {
//!     /// Adds any number of integers.
//!     Sum = "toy.sum" {
//!         operands { terms: Many = INTEGER }
//!         results { total: One = INTEGER }
//!         attrs { label: Optional<Str> }
//!         .traits(Traits::PURE.union(Traits::SAME_TYPE))
//!         .format("($terms){ as $label}%attrs : %type(total)")
//!     }
//! }
//!
//! let mut registry = Registry::new();
//! registry.add_dialect(Dialect::new("toy").ops(OPS));
//! let module = Module::read(&registry, Source::new("toy.mlir", r#"%0 = toy.sum() as "zero" : i8"#)).unwrap();
//! let sum = module.ops().find_map(|op| op.cast::<Sum>()).unwrap();
//! assert_eq!((sum.terms().len(), sum.label()), (0, Some("zero")));
//! ```

mod attr_kinds;
mod fields;
pub(crate) mod format;
mod interfaces;
mod keywords;
mod kind;
mod macros;
mod name;
mod reference;
mod registry;
mod spec;

pub use attr_kinds::*;
pub use fields::*;
pub use format::Custom;
pub use interfaces::*;
pub use keywords::*;
pub use kind::{OpDef, OpKind, View};
pub use name::{AsName, Name};
pub use registry::{Dialect, ReadAttr, ReadType, Registry};
pub use spec::{Effect, OpSpec, Traits};
