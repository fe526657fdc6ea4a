//! Finding the variables that reading a namelist may set, in the tables that flang builds for the group.

use accolade_dialects::fir::{self, mangle};
use accolade_dialects::hlfir;
use accolade_ir_core::{IdSet, Op, ValueId};
use foldhash::HashSet;

use super::Summarizer;
use crate::analysis::summary::{Effect, Home, Variable};

impl<'a> Summarizer<'a> {
    pub(super) fn read_namelist(&mut self, group: ValueId) {
        let (unit, mut globals) = (self.unit, Vec::new());
        let (mut pending, mut seen) = (vec![group], IdSet::default());
        while let Some(value) = pending.pop() {
            let Some(op) = unit.defining_op(value).filter(|_| seen.insert(value)) else { continue };
            if op.is::<hlfir::Declare>() {
                self.clobber(value);
            } else if op.is::<fir::Alloca>() {
                let stores = unit.users(value).filter_map(Op::cast::<fir::Store>).filter(|it| it.address() == value);
                pending.extend(stores.map(fir::Store::value));
            } else {
                globals.extend(op.cast().map(fir::AddressOf::symbol));
                pending.extend(op.operands());
            }
        }
        let mut seen = HashSet::default();
        while let Some(symbol) = globals.pop() {
            let global = self.symbols.get(symbol).and_then(Op::cast::<fir::Global>);
            let Some(global) = global.filter(|_| seen.insert(symbol)) else { continue };
            if mangle::is_mangled(symbol) && (mangle::variable_name(symbol).is_none() || symbol.contains('.')) {
                globals.extend(global.walk().filter_map(Op::cast).map(fir::AddressOf::symbol));
            } else {
                self.read_global(global);
            }
        }
    }

    /// The procedure may not mention it. Of a common block, every member that it mentions counts.
    fn read_global(&mut self, global: fir::Global<'a>) {
        let (unit, symbol) = (self.unit, global.sym_name());
        let ops = unit.entry_block(self.function.body()).into_iter().flat_map(|entry| unit.ops(entry));
        let is_in_global = |it: &ValueId| fir::Place::of(unit, *it).global().is_some_and(|it| it.symbol() == symbol);
        let variables: Vec<_> = ops.filter_map(Op::cast).map(hlfir::Declare::variable).filter(is_in_global).collect();
        if variables.is_empty() {
            let (name, home) = (mangle::source_name(symbol).to_owned(), Home::Global(symbol.to_owned()));
            let is_target = global.is_target();
            let path = self.add_variable(Variable { name, home, extents: Vec::new(), is_target, declared: None });
            self.emit(Effect::Clobber(path));
        }
        variables.into_iter().for_each(|variable| self.clobber(variable));
    }
}
