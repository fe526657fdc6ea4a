//! Ends each open local `declare` on every way out of its scope.
//!
//! The scope is the code that the `declare_enter` dominates. A way out is a return, the end of the region, or a branch
//! to code that can also be reached with the `declare` not started or already ended.

use accolade_dialects::acc::{DataEntry, DeclareEnter, DeclareExit, declare};
use accolade_dialects::cf;
use accolade_ir_core::{Builder, Context, Diagnostic, Dominance, OpId, Point, Result, Unit, ValueId};
use foldhash::{HashMap, HashSet};

use crate::acc::pairing::{leaves_open, partly_closed_declares};
use crate::analysis::cfg::{Cfg, NodeId};

/// A terminator, and the successor that leaves the scope if it has a choice of them.
type WayOut = (OpId, Option<usize>);

pub(crate) fn close_scopes(cx: &Context, unit: &mut Unit) -> Result<()> {
    let mut scopes = Vec::new();
    Cfg::for_each(
        unit,
        |op| op.is::<DeclareEnter>() || op.is::<DeclareExit>(),
        |cfg, owner| {
            if !owner.is_some_and(leaves_open) {
                scopes.push(open_scopes(unit, cfg));
            }
        },
    );
    let mut split_edges = HashMap::default();
    for scopes in scopes {
        // Each exit goes just before its way out, so the scope that starts last must come first.
        for OpenScope { token, ways_out, .. } in scopes?.into_iter().rev() {
            for way_out in ways_out {
                let before = *split_edges.entry(way_out).or_insert_with(|| edge_end(cx, unit, way_out));
                let loc = unit.value_loc(token);
                let mut b = Builder::new(cx, unit, Point::Before(before));
                b.use_loc(loc);
                declare::exit(&mut b, token);
            }
        }
    }
    Ok(())
}

/// A `declare_enter` that lacks an exit on some way out.
struct OpenScope {
    token: ValueId,
    ways_out: Vec<WayOut>,
    /// The innermost scope around it that has no exit at all.
    outer: Option<usize>,
}

/// The open scopes, each before those that it dominates.
///
/// Those with no exit at all are nested in each other, so one walk serves them all: it carries the innermost along each
/// edge, and leaves scopes until it is in one that holds the edge's target.
fn open_scopes(unit: &Unit, cfg: &Cfg) -> Result<Vec<OpenScope>> {
    let (dominance, partly_closed) = (unit.analysis::<Dominance>(), partly_closed_declares(unit, cfg));
    let search = Search { unit, cfg, dominance: &dominance };
    let mut scopes: Vec<OpenScope> = Vec::new();
    let mut innermost_at = vec![None; cfg.node_count()];
    for node in reachable(cfg, [Cfg::ENTRY], |_| true) {
        let mut innermost = innermost_at[node];
        for enter in cfg.steps(node).iter().filter_map(|&op| unit.op(op).cast::<DeclareEnter>()) {
            let token = enter.token();
            if !unit.is_used(token) {
                check_no_exit_ops(enter)?;
                scopes.push(OpenScope { token, ways_out: Vec::new(), outer: innermost });
                innermost = Some(scopes.len() - 1);
            } else if partly_closed.contains(enter.id()) {
                scopes.push(OpenScope { token, ways_out: search.unclosed_ways_out(token, node)?, outer: innermost });
            }
        }
        for (position, next) in cfg.successors(node) {
            let mut current = innermost;
            while let Some(left) = current.filter(|&scope| !search.holds(scopes[scope].token, next)) {
                let way_out = search.way_out(scopes[left].token, node, position)?;
                scopes[left].ways_out.push(way_out);
                current = scopes[left].outer;
            }
            innermost_at[next] = current;
        }
    }
    Ok(scopes)
}

/// Refuses a `declare` that has exit ops but no `declare_exit`, since new exit ops would double them.
fn check_no_exit_ops(enter: DeclareEnter<'_>) -> Result<()> {
    let entries = enter.data_operands().iter().filter_map(|&acc_var| DataEntry::defining(enter.unit(), acc_var));
    entries.flat_map(DataEntry::exits).next().map_or(Ok(()), |exit| {
        Err(enter.error("has no `acc.declare_exit`, but some of its exit ops").with_note(exit.place(), "one is here"))
    })
}

/// The nodes that `starts` lead to through nodes that `may_pass`, each after one of its predecessors.
fn reachable(cfg: &Cfg, starts: impl IntoIterator<Item = NodeId>, may_pass: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
    let mut nodes: Vec<_> = starts.into_iter().collect();
    let mut seen: HashSet<_> = nodes.iter().copied().collect();
    let mut done = 0;
    while let Some(&node) = nodes.get(done) {
        nodes.extend(cfg.successors(node).map(|(_, next)| next).filter(|&next| may_pass(next) && seen.insert(next)));
        done += 1;
    }
    nodes
}

struct Search<'a> {
    unit: &'a Unit,
    cfg: &'a Cfg,
    dominance: &'a Dominance,
}

impl Search<'_> {
    /// Whether `node` is in the scope of `token`.
    fn holds(&self, token: ValueId, node: NodeId) -> bool {
        self.cfg.first_op(node).is_some_and(|op| self.dominance.value_dominates(self.unit, token, op))
    }

    fn way_out(&self, token: ValueId, node: NodeId, position: usize) -> Result<WayOut> {
        let end = self.cfg.terminator(node).ok_or_else(|| {
            let place = self.unit.cx().place(self.unit.value_loc(token));
            Diagnostic::error(place, "this `declare` is open on a path that has no place for its exit")
        })?;
        Ok((end, (self.unit.op(end).successors().len() > 1).then_some(position)))
    }

    /// The ways from `start` out of the scope of `token`, or into code that follows a `declare_exit`, that pass none.
    fn unclosed_ways_out(&self, token: ValueId, start: NodeId) -> Result<Vec<WayOut>> {
        let closes = |&op: &OpId| self.unit.op(op).cast::<DeclareExit>().and_then(DeclareExit::token) == Some(token);
        let is_closer = |node: NodeId| self.cfg.steps(node).iter().any(closes);
        let closers: HashSet<_> = (0..self.cfg.node_count()).filter(|&node| is_closer(node)).collect();
        if closers.contains(&start) {
            return Ok(Vec::new());
        }
        let closed = reachable(self.cfg, closers.iter().copied(), |node| self.holds(token, node));
        let closed: HashSet<_> = closed.into_iter().collect();
        let is_open = |node| self.holds(token, node) && !closed.contains(&node);
        let open = reachable(self.cfg, [start], is_open).into_iter();
        let edges = open.flat_map(|node| self.cfg.successors(node).map(move |(position, next)| (node, position, next)));
        let leaving = edges.filter(|(_, _, next)| !is_open(*next) && !closers.contains(next));
        leaving.map(|(node, position, _)| self.way_out(token, node, position)).collect()
    }
}

/// The op before which code runs on this way out only. An edge of a branch with a choice gets a block of its own.
fn edge_end(cx: &Context, unit: &mut Unit, (end, successor): WayOut) -> OpId {
    let Some(position) = successor else { return end };
    let (target, loc) = (unit.op(end).successors()[position], unit.op(end).loc());
    let region = unit.block_region(target).expect("a successor is in a region");
    let types: Vec<_> = unit.arguments(target).iter().map(|&argument| unit.ty(argument)).collect();
    let block = unit.append_block(region, &types, loc);
    unit.set_successor(end, position, block);
    let (arguments, mut b) = (unit.arguments(block).to_vec(), Builder::new(cx, unit, Point::End(block)));
    b.use_loc(loc);
    cf::br(&mut b, target, &arguments)
}
