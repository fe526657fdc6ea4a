//! The control-flow graph of one function, in which nested regions are spelled out.
//!
//! A node is a run of ops that control passes straight through. The graph serves analyses that count what lies on a
//! path, so a cleanup region stands before the region that it guards: that puts it on every way out, without copies.

use std::ops::Range;

use accolade_dialects::control_flow::ControlFlow;
use accolade_ir_core::{BlockId, Op, OpId, RegionId, SparseMap, Traits, Unit, builtin};

pub(crate) type NodeId = usize;

#[derive(Default)]
struct Node {
    steps: Range<usize>,
    first: Option<OpId>,
    terminator: Option<OpId>,
}

/// Only the paths that return are kept.
#[derive(Default)]
pub(crate) struct Cfg {
    nodes: Vec<Node>,
    steps: Vec<OpId>,
    /// Sorted by source. Those that leave a branch are in the order of its successors.
    edges: Vec<(NodeId, NodeId)>,
    edge_starts: Vec<usize>,
    /// Whether each node leads to [`Self::RETURN`].
    returns: Vec<bool>,
}

impl Cfg {
    pub(crate) const ENTRY: NodeId = 0;
    pub(crate) const RETURN: NodeId = 1;

    /// Calls `visit` with the graph of each body in `unit` that has a step, and the op that holds the body. The bodies
    /// are the top level and each region of a function or another isolated op, but not those of nested modules.
    pub(crate) fn for_each(
        unit: &Unit,
        is_step: impl Fn(Op<'_>) -> bool,
        mut visit: impl FnMut(&Self, Option<Op<'_>>),
    ) {
        let mut bodies = vec![None];
        while let Some(body) = bodies.pop() {
            let cfg = Self::default();
            let mut builder =
                GraphBuilder { unit, cfg, pending: Vec::new(), block_nodes: SparseMap::default(), inner: Vec::new() };
            builder.add_body(body, &is_step);
            bodies.extend(builder.inner.into_iter().rev().map(Some));
            if !builder.cfg.steps.is_empty() {
                visit(&builder.cfg.indexed(), body.and_then(|region| unit.region_op(region)));
            }
        }
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// The chosen ops of a node, in order. One with regions counts once they have run.
    pub(crate) fn steps(&self, node: NodeId) -> &[OpId] {
        &self.steps[self.nodes[node].steps.clone()]
    }

    /// The op at which a node starts.
    pub(crate) fn first_op(&self, node: NodeId) -> Option<OpId> {
        self.nodes[node].first
    }

    /// The last op of a block, if the node ends with it.
    pub(crate) fn terminator(&self, node: NodeId) -> Option<OpId> {
        self.nodes[node].terminator
    }

    /// The nodes that may come next on a path that returns, each with its position among all the node's successors.
    pub(crate) fn successors(&self, node: NodeId) -> impl Iterator<Item = (usize, NodeId)> {
        let edges = &self.edges[self.edge_starts[node]..self.edge_starts[node + 1]];
        edges.iter().map(|&(_, to)| to).enumerate().filter(|&(_, to)| self.returns[to])
    }

    fn indexed(mut self) -> Self {
        let mut reversed: Vec<_> = self.edges.iter().map(|&(from, to)| (to, from)).collect();
        let reversed_starts = index(&mut reversed, self.nodes.len());
        self.edge_starts = index(&mut self.edges, self.nodes.len());
        self.returns = vec![false; self.nodes.len()];
        let mut pending = vec![Self::RETURN];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut self.returns[node], true) {
                pending.extend(reversed[reversed_starts[node]..reversed_starts[node + 1]].iter().map(|edge| edge.1));
            }
        }
        self
    }
}

/// Sorts `edges` by source, and returns where those of each node start.
fn index(edges: &mut [(NodeId, NodeId)], node_count: usize) -> Vec<usize> {
    edges.sort_by_key(|edge| edge.0);
    let mut starts = vec![0; node_count + 1];
    edges.iter().for_each(|edge| starts[edge.0 + 1] += 1);
    (0..node_count).for_each(|node| starts[node + 1] += starts[node]);
    starts
}

/// Where the terminators of a region lead.
#[derive(Clone, Copy)]
struct Targets {
    after_region: NodeId,
    innermost_loop: NodeId,
}

struct GraphBuilder<'a> {
    unit: &'a Unit,
    cfg: Cfg,
    pending: Vec<(BlockId, NodeId, Targets)>,
    /// The blocks that a branch may name.
    block_nodes: SparseMap<BlockId, NodeId>,
    /// The bodies that this one holds.
    inner: Vec<RegionId>,
}

impl GraphBuilder<'_> {
    fn add_body(&mut self, body: Option<RegionId>, is_step: &impl Fn(Op<'_>) -> bool) {
        self.cfg.nodes.resize_with(2, Node::default);
        let targets = Targets { after_region: Cfg::RETURN, innermost_loop: Cfg::RETURN };
        let start = match body {
            Some(region) => self.add_region(region, targets),
            None => self.add_block(self.unit.top_block(), targets),
        };
        self.cfg.edges.push((Cfg::ENTRY, start));
        while let Some((block, node, targets)) = self.pending.pop() {
            self.fill_block(block, node, targets, is_step);
        }
    }

    fn add_node(&mut self, first: Option<Op<'_>>) -> NodeId {
        self.cfg.nodes.push(Node { first: first.map(Op::id), ..Node::default() });
        self.cfg.nodes.len() - 1
    }

    fn add_block(&mut self, block: BlockId, targets: Targets) -> NodeId {
        let node = self.add_node(self.unit.ops(block).next());
        self.pending.push((block, node, targets));
        node
    }

    /// Returns the node at which control enters the region.
    fn add_region(&mut self, region: RegionId, targets: Targets) -> NodeId {
        let mut entry = None;
        for block in self.unit.blocks(region) {
            let node = self.add_block(block, targets);
            if *entry.get_or_insert(node) != node {
                self.block_nodes.insert(block, node);
            }
        }
        entry.unwrap_or(targets.after_region)
    }

    fn fill_block(&mut self, block: BlockId, mut node: NodeId, targets: Targets, is_step: &impl Fn(Op<'_>) -> bool) {
        let mut start = self.cfg.steps.len();
        for op in self.unit.ops(block) {
            if op.has(Traits::ISOLATED) || op.has(Traits::FUNCTION) {
                self.inner.extend(op.regions().iter().filter(|_| !op.is::<builtin::Module>()));
            } else if !op.regions().is_empty() {
                self.cfg.nodes[node].steps = start..self.cfg.steps.len();
                start = self.cfg.steps.len();
                node = self.add_regions(op, node, targets);
            }
            if is_step(op) {
                self.cfg.steps.push(op.id());
            }
        }
        self.cfg.nodes[node].steps = start..self.cfg.steps.len();
        self.end_block(self.unit.ops(block).next_back(), node, targets);
    }

    /// Leads from `before` through the regions of `op`, and returns the node that follows it.
    fn add_regions(&mut self, op: Op<'_>, before: NodeId, targets: Targets) -> NodeId {
        let after = self.add_node(op.next().or(Some(op)));
        let leading_to = |after_region| Targets { after_region, ..targets };
        let (fork, inner_targets) = match ControlFlow::of(op) {
            Some(ControlFlow::Once | ControlFlow::Cleanup) => {
                let first = op.regions().iter().fold(after, |next, &region| self.add_region(region, leading_to(next)));
                self.cfg.edges.push((before, first));
                return after;
            }
            Some(ControlFlow::OneOf) => (before, leading_to(after)),
            _ => {
                let head = self.add_node(Some(op));
                self.cfg.edges.extend([(before, head), (head, after)]);
                (head, Targets { after_region: head, innermost_loop: head })
            }
        };
        for &region in op.regions() {
            let entry = self.add_region(region, inner_targets);
            self.cfg.edges.push((fork, entry));
        }
        after
    }

    fn end_block(&mut self, last: Option<Op<'_>>, node: NodeId, targets: Targets) {
        let terminator = last.filter(|op| op.has(Traits::TERMINATOR) || op.is_unknown());
        self.cfg.nodes[node].terminator = terminator.map(Op::id);
        if let Some(successors @ [_, ..]) = terminator.map(Op::successors) {
            let successors = successors.iter().filter_map(|&block| self.block_nodes.get(block));
            return self.cfg.edges.extend(successors.map(|&to| (node, to)));
        }
        let next = match terminator.and_then(ControlFlow::of) {
            Some(ControlFlow::Stop) => return,
            Some(ControlFlow::Return) => Cfg::RETURN,
            Some(ControlFlow::Break) => targets.innermost_loop,
            _ => targets.after_region,
        };
        self.cfg.edges.push((node, next));
    }
}
