//! Ends each open local `declare` on every way out of its scope.
//!
//! The scope is the code that the `declare_enter` dominates. A way out is a return, the end of the region, or a branch to
//! code that can also be reached with the `declare` not started or already ended.

use accolade_dialects::acc::{DataEntry, DeclareEnter, DeclareExit, declare};
use accolade_dialects::cf;
use accolade_ir_core::{Builder, Context, Dominance, OpId, OpState, Point, Result, Unit, ValueId};
use foldhash::{HashMap, HashSet};

use crate::pairing::leaves_open;
use crate::paths::{NodeId, Paths};

/// A terminator, and the successor that leaves the scope if it has a choice of them.
type WayOut = (OpId, Option<usize>);

pub(super) fn close_scopes(cx: &Context, unit: &mut Unit) -> Result<()> {
    let mut scopes = Vec::new();
    Paths::for_each(
        unit,
        |op| op.is::<DeclareEnter>() || op.is::<DeclareExit>(),
        |paths, owner| {
            if !owner.is_some_and(leaves_open) {
                scopes.push(open_scopes(unit, paths));
            }
        },
    );
    let mut split_edges = HashMap::default();
    for scopes in scopes {
        // Each exit goes just before its way out, so the scope that starts last must come first.
        for (token, ways_out) in scopes?.into_iter().rev() {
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

/// The tokens that are open on some way out, each before those that it dominates.
fn open_scopes(unit: &Unit, paths: &Paths) -> Result<Vec<(ValueId, Vec<WayOut>)>> {
    let (mut enters, mut closers) = (Vec::new(), HashMap::<ValueId, HashSet<NodeId>>::default());
    for node in reachable(paths, [Paths::ENTRY], |_| true) {
        for op in paths.steps(node).iter().map(|&op| unit.op(op)) {
            enters.extend(op.cast::<DeclareEnter>().map(|enter| (node, enter)));
            if let Some(token) = op.cast::<DeclareExit>().and_then(DeclareExit::token) {
                closers.entry(token).or_default().insert(node);
            }
        }
    }
    let dominance = unit.analysis::<Dominance>();
    // The tokens of one node that nothing closes share their ways out.
    let mut shared: HashMap<NodeId, Vec<WayOut>> = HashMap::default();
    let mut scopes = Vec::new();
    for (start, enter) in enters {
        let scope = Scope { paths, dominance: &dominance, start, enter };
        let ways_out = match (closers.get(&enter.token()), shared.get(&start)) {
            (Some(closers), _) => scope.ways_out(closers)?,
            (None, Some(known)) => known.clone(),
            (None, None) => shared.entry(start).insert_entry(scope.ways_out(&HashSet::default())?).get().clone(),
        };
        if !ways_out.is_empty() {
            check_exit_ops(enter)?;
            scopes.push((enter.token(), ways_out));
        }
    }
    Ok(scopes)
}

/// Refuses a `declare` that has exit ops but no `declare_exit`, since new exit ops would double them.
fn check_exit_ops(enter: DeclareEnter<'_>) -> Result<()> {
    let unit = enter.unit();
    let entries = enter.data_operands().iter().filter_map(|&acc_var| DataEntry::defining(unit, acc_var));
    let stray = entries.flat_map(DataEntry::exits).next().filter(|_| !unit.is_used(enter.token()));
    stray.map_or(Ok(()), |exit| {
        Err(enter.error("has no `acc.declare_exit`, but some of its exit ops").with_note(exit.place(), "one is here"))
    })
}

/// The nodes that `starts` lead to through nodes that `may_pass`, each after one of its predecessors.
fn reachable(
    paths: &Paths,
    starts: impl IntoIterator<Item = NodeId>,
    may_pass: impl Fn(NodeId) -> bool,
) -> Vec<NodeId> {
    let mut nodes: Vec<_> = starts.into_iter().collect();
    let mut seen: HashSet<_> = nodes.iter().copied().collect();
    let mut done = 0;
    while let Some(&node) = nodes.get(done) {
        nodes.extend(paths.successors(node).map(|(_, next)| next).filter(|&next| may_pass(next) && seen.insert(next)));
        done += 1;
    }
    nodes
}

struct Scope<'a> {
    paths: &'a Paths,
    dominance: &'a Dominance,
    start: NodeId,
    enter: DeclareEnter<'a>,
}

impl Scope<'_> {
    fn holds(&self, node: NodeId) -> bool {
        let is_dominated = |op| self.dominance.value_dominates(self.enter.unit(), self.enter.token(), op);
        self.paths.first_op(node).is_some_and(is_dominated)
    }

    /// The ways out on which none of `closers` lies.
    fn ways_out(&self, closers: &HashSet<NodeId>) -> Result<Vec<WayOut>> {
        if closers.contains(&self.start) {
            return Ok(Vec::new());
        }
        let closed: HashSet<_> =
            reachable(self.paths, closers.iter().copied(), |node| self.holds(node)).into_iter().collect();
        let is_open = |node| self.holds(node) && !closed.contains(&node);
        let mut ways_out = Vec::new();
        for node in reachable(self.paths, [self.start], is_open) {
            for (position, _) in
                self.paths.successors(node).filter(|(_, next)| !is_open(*next) && !closers.contains(next))
            {
                let end = self
                    .paths
                    .terminator(node)
                    .ok_or_else(|| self.enter.error("is open on a path that has no place for its exit"))?;
                ways_out.push((end, (self.enter.unit().op(end).successors().len() > 1).then_some(position)));
            }
        }
        Ok(ways_out)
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
    let branch =
        OpState::new(cf::Br::KIND).operands("arguments", unit.arguments(block).to_vec()).successor("dest", target);
    Builder::new(cx, unit, Point::End(block)).insert(branch.loc(loc))
}
