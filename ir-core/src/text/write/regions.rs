//! Regions, blocks and their arguments.

use super::Writer;
use crate::limits::with_stack;
use crate::{BlockId, RegionId, Traits, Unit, ValueId};

/// What a region's text includes about its first block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionStyle {
    /// Its label and arguments, if it has arguments. Leave them out when the op's syntax has named them.
    pub entry_arguments: bool,
    /// Its terminator.
    pub terminator: bool,
}

impl RegionStyle {
    /// Everything.
    pub const FULL: Self = Self { entry_arguments: true, terminator: true };
    /// Everything but the first block's arguments.
    pub const BODY: Self = Self { entry_arguments: false, terminator: true };
}

impl<'a> Writer<'a> {
    #[inline]
    pub(super) fn unit(&self) -> &'a Unit {
        self.unit.expect("values, blocks and regions are written only as parts of an op")
    }

    /// Writes `^label`.
    pub fn block(&mut self, block: BlockId) -> &mut Self {
        let number = self.names.block(block);
        self.text("^bb").int(number)
    }

    /// Writes `^label(%a, %b : type, type)`, without the parentheses if there are no operands.
    pub fn successor(&mut self, block: BlockId, operands: &[ValueId]) -> &mut Self {
        if operands.is_empty() {
            self.block(block)
        } else {
            self.block(block).text("(").typed_values(operands).text(")")
        }
    }

    fn typed_name(&mut self, argument: ValueId) -> &mut Self {
        self.value(argument).text(": ").value_types(&[argument])
    }

    /// Writes ` loc(...)` for an argument, if locations are being written.
    pub fn argument_loc(&mut self, argument: ValueId) -> &mut Self {
        if self.options().locations { self.argument_location(self.unit().value_loc(argument)) } else { self }
    }

    /// Writes `{ ... }`.
    pub fn region(&mut self, region: RegionId, style: RegionStyle) -> &mut Self {
        self.region_with_labels(region, style, false)
    }

    pub(super) fn region_with_labels(
        &mut self,
        region: RegionId,
        style: RegionStyle,
        labels_empty_entry: bool,
    ) -> &mut Self {
        let unit = self.unit();
        let own_dialect = unit.region_op(region).map_or("", |op| op.kind().spec().default_dialect);
        let outer_dialect = std::mem::replace(&mut self.default_dialect, own_dialect);
        self.templates.note_default_dialect(own_dialect);
        self.text("{\n");
        let mut edges: Vec<(u32, u32)> = Vec::new();
        for block in unit.blocks(region) {
            edges.extend(unit.successors(block).iter().map(|&to| (self.names.block(to), self.names.block(block))));
        }
        edges.sort_unstable();
        let mut edges = &edges[..];
        for (number, block) in (0..).zip(unit.blocks(region)) {
            let (into, rest) = edges.split_at(edges.partition_point(|&(to, _)| to <= number));
            edges = rest;
            if let Some((_, position)) = self.module_body.as_mut().filter(|(body, _)| *body == block) {
                *position = self.out.len();
                continue;
            }
            let has_arguments = style.entry_arguments && !unit.arguments(block).is_empty();
            if number > 0 || has_arguments || (labels_empty_entry && unit.ops(block).next().is_none()) {
                self.label(block, (number > 0).then_some(into));
            }
            with_stack(|| self.block_ops(block, number > 0 || style.terminator));
        }
        self.default_dialect = outer_dialect;
        self.margin(0).text("}")
    }

    /// `edges` are those into the block, as (to, from), unless it is the first.
    fn label(&mut self, block: BlockId, edges: Option<&[(u32, u32)]>) {
        let unit = self.unit();
        self.margin(0).block(block);
        if !unit.arguments(block).is_empty() {
            let arguments = unit.arguments(block).iter().zip(unit.argument_locs(block));
            self.text("(").list(arguments, |w, (&argument, &loc)| {
                if w.typed_name(argument).options().locations { w.argument_location(loc) } else { w }
            });
            self.text(")");
        }
        match edges {
            None => self.text(":"),
            Some([]) => self.text(":  // no predecessors"),
            Some([_]) => self.text(":  // pred: "),
            Some(several) => self.text(":  // ").int(several.len()).text(" preds: "),
        };
        self.list(edges.unwrap_or_default(), |w, &(_, from)| w.text("^bb").int(from)).text("\n");
    }

    pub(super) fn block_ops(&mut self, block: BlockId, with_terminator: bool) {
        self.indent += 2;
        for op in self.unit().ops(block).filter(|op| with_terminator || !op.has(Traits::TERMINATOR)) {
            self.margin(0).op(op).text("\n");
        }
        self.indent -= 2;
    }
}
