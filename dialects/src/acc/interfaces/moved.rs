//! The bytes that a data clause moves.

use accolade_ir_core::{Builder, OpId, ValueId};

use super::{Generated, Span, Unsupported, mappable};
use crate::acc::{DataClause, DataEntry};
use crate::dlti::DataLayout;

impl DataEntry<'_> {
    /// The bytes that the clause moves, if they are known at compile time; else see [`build_span`].
    ///
    /// Those of an allocatable or a pointer are its data's, and those of a C pointer with bounds its target's. The offset
    /// counts from the first element of that data.
    pub fn span(self, layout: &DataLayout) -> Option<Span<i64>> {
        let (unit, var) = (self.unit(), self.var());
        let model = mappable(self.cx(), unit.ty(var))?;
        let is_described = model.holds_descriptor(unit, var) && !names_pointer(self);
        (!is_described).then(|| model.span(unit, var, self.bounds(), layout))?
    }
}

/// Inserts code that computes, as `index` values, the [span](DataEntry::span) of the data entry op `clause`. What is
/// absent, or not allocated or associated, has size zero.
///
/// # Errors
/// If the variable's dialect cannot tell.
///
/// # Panics
/// If `clause` is no [`DataEntry`].
pub fn build_span(b: &mut Builder<'_>, clause: OpId, layout: &DataLayout) -> Generated<Span<ValueId>> {
    let entry: DataEntry<'_> = b.view(clause);
    let (var, bounds) = (entry.var(), entry.bounds().to_vec());
    let model = mappable(b.cx(), b.ty(var)).ok_or_else(|| Unsupported::new("its type does not tell its layout"))?;
    if model.holds_descriptor(b, var) && !names_pointer(entry) {
        model.build_described_span(b, var, &bounds, layout)
    } else {
        model.build_span(b, var, &bounds, layout)
    }
}

/// Whether the clause is about a pointer, and not about its target.
fn names_pointer(entry: DataEntry<'_>) -> bool {
    matches!(entry.clause(), DataClause::Attach | DataClause::Detach)
}
