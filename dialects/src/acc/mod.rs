//! The `acc` dialect: OpenACC's constructs and directives, for any source language.
//!
//! A data clause becomes up to three parts. A [`DataEntry`] op before the construct takes the host's variable and
//! yields the device's; the construct lists that result as an operand; and a [`DataExit`] op after it copies back or
//! frees. [`EntrySpec`] and [`build_exit`] make them.
//!
//! Nothing here names a source dialect. Those plug in through [`PointerLikeType`] and [`MappableType`].

mod attrs;
mod build;
mod chains;
mod clauses;
pub mod declare;
mod device_clause;
pub(crate) mod interfaces;
mod keywords;
mod layout;
mod ops;
pub(crate) mod recipe;
pub(crate) mod support;
mod syntax;
mod types;
mod verify;
mod views;

use accolade_ir_core::Registry;
use accolade_ir_core::schema::Dialect;

pub use attrs::{DeclareAction, DeclareAttr, RoutineInfo, SpecializedRoutine, VarName};
pub use build::{BoundsSpec, EntrySpec, build_exit};
pub use chains::chain_end;
pub use clauses::{Bind, GangClause, LoopMode, OptionalArg, WaitClause, async_clause, wait_clause};
pub use device_clause::DeviceClause;
pub use interfaces::{
    Allocation, Derivation, Generated, MappableType, OffloadOps, PointerLikeType, Purpose, RecipeScope, SectionRange,
    Span, TypeCategory, Unsupported, build_span, category, derivation, mappable, pointer_like,
};
pub use keywords::{Combined, DataClause, DefaultClause, DeviceType, GangArg, Modifiers, ParLevel, ReductionOperator};
pub use ops::atomic::{AtomicCapture, AtomicRead, AtomicUpdate, AtomicWrite};
pub use ops::constructs::{Data, HostData, KernelEnvironment, Loop, Serial, Terminator, Yield};
pub use ops::data::{Bounds, BoundsPart, CopyBack, DataEntry, Release};
pub use ops::declarative::{Declare, DeclareEnter, DeclareExit, GlobalAction, Routine};
pub use ops::directives::{EnterData, ExitData, InitOrShutdown, Set, Update, Wait};
pub use ops::recipes::{FirstprivateRecipe, PrivateRecipe, ReductionRecipe};
pub use recipe::{RecipeBuilder, RecipeSpec, Recipes, Section};
pub use support::{DefaultSupport, OpenAccSupport, Storage, alias_root};
pub(crate) use types::token_type;
pub use views::{Compute, DataExit, Recipe, atomic_location, data_operands, if_cond, visible_default};

pub(crate) fn register(registry: &mut Registry) {
    let dialect = Dialect::new("acc")
        .complete()
        .ops(ops::data::OPS)
        .ops(ops::constructs::OPS)
        .ops(ops::directives::OPS)
        .ops(ops::atomic::OPS)
        .ops(ops::declarative::OPS)
        .ops(ops::recipes::OPS)
        .types(types::READERS)
        .attrs(keywords::READERS)
        .attrs(attrs::READERS);
    registry.add_dialect(dialect);
}
