//! Moving the code of a construct into a region.
//!
//! That code is a run of ops, unless it or something beside it branches; then it is a set of blocks. A jump out of it
//! becomes a way out of the region that notes its target, and a branch after the op.

use std::path::Path;

use accolade_dialects::arith::{self, IntPredicate};
use accolade_dialects::fir::build;
use accolade_dialects::{cf, fir};
use accolade_ir_core::{
    BlockId, Builder, Diagnostic, IdSet, Op, OpId, OpKind, OpState, Point, RegionId, Result, Type, Unit,
};

use super::{Directive, Function, Site};

/// How many ops of a block are asked for their lines. flang gives a few ops the line of the statement before.
const WITNESSES: usize = 8;

/// Where code goes on when a construct has run to its end.
#[derive(Clone, Copy)]
pub(super) enum End {
    /// At this op; if there is none, it never does.
    Before(Option<OpId>),
    /// In this block; if there is none, in the first that it jumps to.
    In(Option<BlockId>),
}

/// The code of a construct, which follows the anchor of its site.
pub(super) enum Body {
    /// Up to this op of the same block.
    Ops(OpId),
    Blocks(Blocks),
}

/// Blocks that are entered only at the first.
pub(super) struct Blocks {
    inside: Vec<BlockId>,
    /// The block that follows their end.
    pub(super) next: Option<BlockId>,
    /// The other blocks that they branch to.
    pub(super) targets: Vec<BlockId>,
}

pub(super) fn entered(directive: &Directive) -> Diagnostic {
    Diagnostic::error(directive.place.clone(), "a jump from outside enters this construct")
        .with_help("a construct can be entered only at its directive; move the label before that")
}

fn misnested(site: &Site<'_>) -> Diagnostic {
    let error = site.error("this construct begins and ends in different blocks of statements");
    let error = site.directive.end.iter().fold(error, |error, end| error.with_note(end.clone(), "it ends here"));
    error.with_help("an `if`, `associate` or other construct must lie wholly inside or outside it")
}

/// flang spells `if (c) go to` and `if (c) cycle` as a `fir.if` around the code that they skip. Where that holds the
/// `end` of a construct, this splits it in two, with the anchor between. Returns whether it did.
pub(super) fn raise_end(function: &mut Function<'_>, site: &Site<'_>, end: OpId) -> bool {
    let mut is_raised = false;
    let is_skip = |op: fir::If<'_>| {
        op.unit().entry_block(op.else_region()).is_none() && !op.unit().op(site.begin).is_inside(op.id())
    };
    while let Some(skip) = function.unit.op(end).parent().and_then(Op::cast).filter(|&op| is_skip(op)).map(|op| op.id())
    {
        let b = &mut function.at(Point::Before(site.begin), site.loc);
        let (is_reached, no) = (build::alloca(b, Type::I1, &[], &[]), arith::boolean(b, false));
        build::store(b, no, is_reached);
        let later = std::iter::successors(b.op(end).next(), |op| op.next()).filter(|op| op.next().is_some());
        let later: Vec<_> = later.map(Op::id).collect();
        b.move_to(Point::Before(end));
        let yes = arith::boolean(b, true);
        build::store(b, yes, is_reached);
        b.move_op(end, Point::After(skip));
        b.move_to(Point::After(end));
        let goes_on = build::load(b, is_reached);
        build::if_then(b, goes_on, |b| {
            let point = b.point();
            later.into_iter().for_each(|op| b.move_op(op, point));
        });
        is_raised = true;
    }
    is_raised
}

/// Makes `op` the first of a new block, to which its old block branches.
pub(super) fn split_before(unit: &mut Unit, op: OpId) -> BlockId {
    let (cx, old, loc) = (unit.cx().clone(), unit.op(op).block().expect("it is in a block"), unit.op(op).loc());
    let new = unit.split_block(op);
    let b = &mut Builder::new(&cx, unit, Point::End(old));
    b.use_loc(loc);
    cf::br(b, new, &[]);
    new
}

impl Body {
    pub(super) fn find(unit: &mut Unit, site: &Site<'_>, end: End) -> Result<Self> {
        let begin = unit.op(site.begin);
        let first = begin.next().expect("a block has a terminator").id();
        if let End::Before(Some(end)) = end {
            if unit.op(end).block() == begin.block() && unit.is_before(site.begin, end) {
                return Ok(Self::Ops(end));
            }
            if unit.op(end).block().map(|it| unit.block_region(it)) != begin.block().map(|it| unit.block_region(it)) {
                return Err(if unit.op(end).parent().is_none_or(|it| begin.is_inside(it.id())) {
                    entered(site.directive)
                } else {
                    misnested(site)
                });
            }
        }
        let entry = split_before(unit, first);
        Blocks::find(unit, site.directive, entry, end).map(Self::Blocks).ok_or_else(|| entered(site.directive))
    }

    pub(super) fn has_jumps(&self) -> bool {
        matches!(self, Self::Blocks(blocks) if !blocks.targets.is_empty())
    }

    /// Inserts the op of `state` with the code as its body, which `terminator` ends.
    pub(super) fn enclose(
        self,
        function: &mut Function<'_>,
        site: &Site<'_>,
        state: OpState,
        terminator: OpKind,
    ) -> OpId {
        let b = &mut function.at(Point::Before(site.begin), site.loc);
        let blocks = match self {
            Self::Blocks(blocks) => blocks,
            Self::Ops(end) => {
                let later = std::iter::successors(b.op(site.begin).next(), |op| op.next()).map(Op::id);
                let ops: Vec<_> = later.take_while(|&op| op != end).collect();
                let (body, last) = b.region(&[], |b, _| b.insert(OpState::new(terminator)));
                ops.into_iter().for_each(|op| b.move_op(op, Point::Before(last)));
                return b.at(Point::Before(end)).insert(state.body(body));
            }
        };
        let branch = b.op(site.begin).next().expect("the block was split").id();
        b.move_to(Point::Before(branch));
        let next = blocks.next;
        let op = blocks.replace(b, branch, terminator, |b, body| b.insert(state.body(body)));
        match next {
            Some(next) => continue_in(b, next),
            None => _ = b.insert(OpState::new(fir::Unreachable::KIND)),
        }
        op
    }
}

impl Blocks {
    /// The blocks from `entry` on that lie on the lines of `directive`; none if a jump from outside enters them.
    pub(super) fn find(unit: &mut Unit, directive: &Directive, entry: BlockId, end: End) -> Option<Self> {
        let (last, next) = match end {
            End::Before(end) => end.map(|end| (unit.op(end).block(), split_before(unit, end))).unzip(),
            End::In(next) => (None, next),
        };
        let (last, region) = (last.flatten(), unit.block_region(entry)?);
        let (mut is_inside, mut pending) = (IdSet::default(), vec![entry]);
        while let Some(block) = pending.pop() {
            let may_be_inside = || block == entry || Some(block) == last || is_on_lines(unit, block, directive);
            if Some(block) != next && !is_inside.contains(block) && may_be_inside() {
                is_inside.insert(block);
                pending.extend(unit.successors(block));
            }
        }
        // Whatever other code branches to is not inside.
        pending.extend(unit.blocks(region).filter(|&block| !is_inside.contains(block)));
        while let Some(block) = pending.pop() {
            let successors = unit.successors(block).iter().filter(|&&successor| successor != entry);
            pending.extend(successors.filter(|&&successor| is_inside.remove(successor)));
        }
        let others = unit.blocks(region).filter(|&block| block != entry && is_inside.contains(block));
        let inside: Vec<_> = [entry].into_iter().chain(others).collect();
        let mut targets = Vec::new();
        for &target in inside.iter().flat_map(|&block| unit.successors(block)) {
            if !is_inside.contains(target) && Some(target) != next && !targets.contains(&target) {
                targets.push(target);
            }
        }
        let next = if matches!(end, End::In(None)) && !targets.is_empty() { Some(targets.remove(0)) } else { next };
        last.is_none_or(|last| is_inside.contains(last)).then_some(Self { inside, next, targets })
    }

    pub(super) fn holds(&self, op: Op<'_>) -> bool {
        [op].into_iter().chain(op.ancestors()).any(|op| op.block().is_some_and(|block| self.inside.contains(&block)))
    }

    /// Replaces `branch`, which the builder stands before, by the op that `make` inserts for a region of the blocks.
    /// Leaves the builder at the end of the block that runs when no jump is taken, which lacks its terminator.
    pub(super) fn replace(
        self,
        b: &mut Builder<'_>,
        branch: OpId,
        terminator: OpKind,
        make: impl FnOnce(&mut Builder<'_>, RegionId) -> OpId,
    ) -> OpId {
        let (head, body, loc) = (b.block(), b.new_region(), b.loc());
        let choice = (!self.targets.is_empty()).then(|| build::alloca(b, Type::I32, &[], &[]));
        self.inside.iter().for_each(|&block| b.move_block(block, body, None));
        let numbered = self.targets.iter().copied().zip(1..);
        for (target, number) in self.next.map(|next| (next, 0)).into_iter().chain(numbered.clone()) {
            let edges: Vec<_> = edges_to(b, &self.inside, target).collect();
            let exit = match edges[..] {
                [] => continue,
                [(only, _)] if b.op(only).is::<cf::Br>() => {
                    let block = b.op(only).block().expect("it ends one");
                    b.erase(only);
                    block
                }
                _ => {
                    let block = b.append_block(body, &[], loc);
                    edges.into_iter().for_each(|(op, index)| b.set_successor(op, index, block));
                    block
                }
            };
            let b = &mut b.at(Point::End(exit));
            if let Some(choice) = choice {
                let number = arith::int(b, number, Type::I32);
                build::store(b, number, choice);
            }
            b.insert(OpState::new(terminator));
        }
        let op = make(b, body);
        b.erase(branch);
        b.move_to(Point::End(head));
        let region = b.block_region(head).expect("it had a branch");
        for (target, number) in numbered {
            let chosen = build::load(b, choice.expect("there are targets"));
            let number = arith::int(b, number, Type::I32);
            let (is_chosen, rest) =
                (arith::cmpi(b, IntPredicate::Eq, chosen, number), b.append_block(region, &[], loc));
            let after = b.next_block(b.block()).filter(|&after| after != rest);
            b.move_block(rest, region, after);
            cf::cond_br(b, is_chosen, (target, &[]), (rest, &[]));
            b.move_to(Point::End(rest));
        }
        op
    }
}

/// Ends the builder's block with a branch to `next`, or with its code if nothing else branches there.
pub(super) fn continue_in(b: &mut Builder<'_>, next: BlockId) {
    let (block, region) = (b.block(), b.block_region(next).expect("it is a successor"));
    if next == block || b.blocks(region).any(|other| b.successors(other).contains(&next)) {
        cf::br(b, next, &[]);
    } else {
        b.move_ops(next, Point::End(block));
        b.erase_blocks(&[next]);
    }
}

fn edges_to(unit: &Unit, blocks: &[BlockId], target: BlockId) -> impl Iterator<Item = (OpId, usize)> {
    let branches = blocks.iter().filter_map(|&block| unit.terminator(block));
    branches.flat_map(move |op| {
        op.successors().iter().enumerate().filter(move |&(_, &it)| it == target).map(move |(index, _)| (op.id(), index))
    })
}

/// A block that only branches may be on either side.
fn is_on_lines(unit: &Unit, block: BlockId, directive: &Directive) -> bool {
    let vote = |op: Op<'_>| if is_on_line_of(op, directive) { 1 } else { -1 };
    unit.ops(block).filter(|op| !op.is::<cf::Br>()).take(WITNESSES).map(vote).sum::<i32>() >= 0
}

pub(super) fn is_on_line_of(op: Op<'_>, directive: &Directive) -> bool {
    let place = op.place();
    let is_named = |name: &String| Path::new(&place.file).file_name().is_some_and(|file| file == name.as_str());
    directive.lines.iter().any(|(name, lines)| lines.contains(&place.line) && is_named(name))
}

/// Fails if later code uses what the body defines, as it does the name of an `associate` that begins there.
pub(super) fn check_nesting(construct: Op<'_>, site: &Site<'_>) -> Result<()> {
    let unit = construct.unit();
    let results = unit.blocks(construct.body()).flat_map(|block| unit.ops(block)).flat_map(Op::results);
    let escapes = results.flat_map(|&result| unit.users(result)).any(|user| !user.is_inside(construct.id()));
    if escapes { Err(misnested(site)) } else { Ok(()) }
}
