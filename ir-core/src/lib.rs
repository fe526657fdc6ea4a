//! MLIR in columnar tables, with a parallel reader, writer and verifier.
//!
//! A [`Module`] is a list of [`Unit`]s, one for each top-level op, and a [`Context`] of interned [`Type`]s and
//! [`Attr`]s. A unit owns the tables of its ops, values, attributes, blocks and regions, so threads can change
//! different units without a lock. Query a unit through [`Op`] views, and change it through its own methods or a
//! [`Builder`].
//!
//! Types and attributes are interned by many threads at once, so their ids depend on scheduling: never order output by
//! them. A method that takes `&self` may fill a cache or intern a value, but never changes the IR.
//!
//! This crate knows only the `builtin` dialect; other ops pass through in generic form until a [`Registry`] is told of
//! them (see [`schema`]).
//!
//! ```
//! use accolade_ir_core::{Builder, Module, OpState, Point, Registry, Source, Type};
//!
//! let text = r#"
//!     "demo.main"() ({
//!       %0 = "demo.slow"() : () -> i32
//!       "demo.print"(%0) : (i32) -> ()
//!     }) : () -> ()"#;
//! let mut module = Module::read(&Registry::new(), Source::new("demo.mlir", text)).map_err(|mut e| e.remove(0))?;
//!
//! // Query: find an op, and the users of its result.
//! let cx = module.cx().clone();
//! let unit = &mut module.units_mut()[0];
//! let slow = unit.walk().find(|op| op.name() == "demo.slow").unwrap();
//! assert_eq!(unit.users(slow.result()).map(|user| user.name()).collect::<Vec<_>>(), ["demo.print"]);
//!
//! // Rewrite: build another op in its place.
//! let slow = slow.id();
//! let mut b = Builder::new(&cx, unit, Point::Before(slow));
//! let fast = b.value(OpState::unknown(&cx, "demo.fast").result(Type::I32).attr("level", cx.int_attr(3, Type::I8)));
//! b.replace_op(slow, &[fast]);
//!
//! assert!(module.verify().is_empty());
//! assert!(module.to_string().contains(r#"%0 = "demo.fast"() {level = 3 : i8} : () -> i32"#));
//! # Ok::<(), accolade_ir_core::Diagnostic>(())
//! ```

#![forbid(unsafe_code)]

mod attrs;
mod builder;
pub mod builtin;
mod context;
mod diagnostic;
mod dominance;
mod dynamic;
mod editor;
mod float;
mod intern;
mod limits;
mod location;
mod module;
mod nest;
pub mod schema;
mod source;
mod state;
mod symbols;
mod text;
mod types;
mod unit;
mod verify;

pub use attrs::{Attr, AttrData, DialectAttr};
pub use builder::Builder;
pub use context::Context;
pub use diagnostic::{Diagnostic, Place, Result, Severity};
pub use dominance::Dominance;
pub use dynamic::Internable;
pub use editor::Editor;
pub use float::FloatKind;
pub use limits::{MAX_NESTING, MAX_SOURCE_BYTES, MAX_SPELLING_BYTES};
pub use location::{Loc, Location};
pub use module::Module;
pub use nest::Nest;
pub use schema::{AsName, Name, OpKind, Registry, Traits};
pub use source::Source;
pub use state::OpState;
pub use symbols::Symbols;
pub use text::read::{Argument, Reader};
pub use text::write::{RegionStyle, WriteOptions, Writer};
pub use types::{DialectType, Shape, Signedness, Type, TypeData};
pub use unit::{
    Analysis, BlockId, Def, IdSet, Mapping, Op, OpId, Point, RegionId, SparseMap, Unit, Use, ValueId, Walk,
};
