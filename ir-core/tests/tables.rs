//! Random edits of a unit's tables agree with the same edits of a naive tree.

use std::collections::{BTreeMap, HashMap};

use accolade_ir_core::{BlockId, Context, Loc, Mapping, Op, OpId, OpState, Point, Registry, Type, Unit};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

/// An op with one result and one block, which other nodes name by its label.
#[derive(Clone, Debug, PartialEq)]
struct Node {
    label: u32,
    operands: Vec<u32>,
    attrs: BTreeMap<String, i64>,
    children: Vec<Node>,
}

impl Node {
    fn new(label: u32, operands: Vec<u32>) -> Self {
        Self { label, operands, attrs: BTreeMap::new(), children: Vec::new() }
    }

    fn all(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children.iter().flat_map(Self::all)).collect()
    }

    fn labels(&self) -> Vec<u32> {
        self.all().iter().map(|node| node.label).collect()
    }

    fn edit_all(&mut self, edit: &mut impl FnMut(&mut Self)) {
        edit(self);
        self.children.iter_mut().for_each(|child| child.edit_all(edit));
    }

    fn edit(&mut self, label: u32, edit: impl FnOnce(&mut Self)) {
        let mut edit = Some(edit);
        self.edit_all(&mut |node| _ = edit.take_if(|_| node.label == label).map(|edit| edit(node)));
    }

    fn get(&self, label: u32) -> Self {
        self.all().into_iter().find(|node| node.label == label).unwrap().clone()
    }

    fn remove(&mut self, label: u32) {
        self.edit_all(&mut |node| node.children.retain(|child| child.label != label));
    }

    fn insert(&mut self, new: Self, anchor: u32, side: Side) {
        let is_parent = |node: &&Self| node.children.iter().any(|child| child.label == anchor);
        let parent = self.all().into_iter().find(is_parent).map(|node| node.label);
        match (side, parent) {
            (Side::Before | Side::After, Some(parent)) => self.edit(parent, |node| {
                let position = node.children.iter().position(|child| child.label == anchor).unwrap();
                node.children.insert(position + usize::from(side == Side::After), new);
            }),
            (Side::Start, _) => self.edit(anchor, |node| node.children.insert(0, new)),
            _ => self.edit(anchor, |node| node.children.push(new)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    Before,
    After,
    Start,
    End,
}

#[derive(Clone, Debug)]
enum Edit {
    Insert(Index, Side, Vec<Index>),
    Move(Index, Index, Side),
    Copy(Index, Index, Side),
    Erase(Index),
    ReplaceUses(Index, Index),
    SetOperands(Index, Vec<Index>),
    SetAttr(Index, u8, Option<i64>),
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let op = any::<Index>;
    let side = || prop::sample::select(vec![Side::Before, Side::After, Side::Start, Side::End]);
    let operands = || prop::collection::vec(op(), 0..3);
    let edit = prop_oneof![
        4 => (op(), side(), operands()).prop_map(|(at, side, operands)| Edit::Insert(at, side, operands)),
        2 => (op(), op(), side()).prop_map(|(op, to, side)| Edit::Move(op, to, side)),
        1 => (op(), op(), side()).prop_map(|(op, to, side)| Edit::Copy(op, to, side)),
        2 => op().prop_map(Edit::Erase),
        1 => (op(), op()).prop_map(|(old, new)| Edit::ReplaceUses(old, new)),
        1 => (op(), operands()).prop_map(|(op, operands)| Edit::SetOperands(op, operands)),
        2 => (op(), 0..3u8, any::<Option<i64>>()).prop_map(|(op, name, value)| Edit::SetAttr(op, name, value)),
    ];
    prop::collection::vec(edit, 0..60)
}

/// The tables and the tree, side by side. The root, labelled zero, stays where it is.
struct Twins {
    unit: Unit,
    tree: Node,
    ops: HashMap<u32, OpId>,
    next_label: u32,
}

fn new_op(unit: &mut Unit, point: Point, operands: Vec<accolade_ir_core::ValueId>) -> OpId {
    let region = unit.new_region();
    unit.append_block(region, &[], Loc::UNKNOWN);
    let state =
        OpState::unknown(unit.cx(), "test.node").operands("all", operands).result(Type::I1).region("all", region);
    unit.insert(point, state)
}

fn body(op: Op<'_>) -> BlockId {
    op.unit().entry_block(op.regions()[0]).unwrap()
}

impl Twins {
    fn new() -> Self {
        let mut unit = Unit::new(&Context::new(&Registry::new()));
        let top = Point::End(unit.top_block());
        let root = new_op(&mut unit, top, Vec::new());
        Self { unit, tree: Node::new(0, Vec::new()), ops: HashMap::from([(0, root)]), next_label: 1 }
    }

    fn point(&self, anchor: u32, side: Side) -> Point {
        let op = self.unit.op(self.ops[&anchor]);
        match side {
            Side::Before if anchor != 0 => Point::Before(op.id()),
            Side::After if anchor != 0 => Point::After(op.id()),
            Side::Start => Point::Start(body(op)),
            _ => Point::End(body(op)),
        }
    }

    fn values(&self, labels: &[u32]) -> Vec<accolade_ir_core::ValueId> {
        labels.iter().map(|label| self.unit.op(self.ops[label]).result()).collect()
    }

    fn apply(&mut self, edit: &Edit) {
        let labels = self.tree.labels();
        let pick = |index: &Index| *index.get(&labels);
        match edit {
            Edit::Insert(at, side, operands) => self.insert(pick(at), *side, operands.iter().map(pick).collect()),
            Edit::Move(op, to, side) => self.move_node(self.tree.get(pick(op)), pick(to), *side),
            Edit::Copy(op, to, side) => self.copy(self.tree.get(pick(op)), pick(to), *side),
            Edit::Erase(op) => self.erase(&self.tree.get(pick(op))),
            Edit::ReplaceUses(old, new) => self.replace_uses(pick(old), pick(new)),
            Edit::SetOperands(op, operands) => {
                let operands: Vec<_> = operands.iter().map(pick).collect();
                self.unit.set_operand_group(self.ops[&pick(op)], "all", &self.values(&operands));
                self.tree.edit(pick(op), |node| node.operands = operands);
            }
            Edit::SetAttr(op, name, value) => self.set_attr(pick(op), format!("a{name}"), *value),
        }
    }

    fn insert(&mut self, anchor: u32, side: Side, operands: Vec<u32>) {
        let (point, values) = (self.point(anchor, side), self.values(&operands));
        self.ops.insert(self.next_label, new_op(&mut self.unit, point, values));
        self.tree.insert(Node::new(self.next_label, operands), anchor, side);
        self.next_label += 1;
    }

    fn move_node(&mut self, node: Node, anchor: u32, side: Side) {
        if !node.labels().contains(&anchor) {
            self.unit.move_op(self.ops[&node.label], self.point(anchor, side));
            self.tree.remove(node.label);
            self.tree.insert(node, anchor, side);
        }
    }

    fn copy(&mut self, mut node: Node, anchor: u32, side: Side) {
        if node.labels().contains(&anchor) {
            return;
        }
        let copy = self.unit.clone_op(self.ops[&node.label], self.point(anchor, side), &mut Mapping::default());
        let relabelled: HashMap<_, _> = node.labels().into_iter().zip(self.next_label..).collect();
        self.ops.extend((self.next_label..).zip(self.unit.op(copy).walk().map(Op::id)));
        self.next_label += relabelled.len() as u32;
        node.edit_all(&mut |node| {
            for label in node.operands.iter_mut().chain([&mut node.label]) {
                *label = *relabelled.get(label).unwrap_or(label);
            }
        });
        self.tree.insert(node, anchor, side);
    }

    fn erase(&mut self, node: &Node) {
        if node.label != 0 {
            let outside = |user: &&Node| !node.labels().contains(&user.label);
            let mut needed: Vec<_> =
                self.tree.all().into_iter().filter(outside).flat_map(|user| user.operands.clone()).collect();
            needed.retain(|label| node.labels().contains(label));
            needed.into_iter().for_each(|label| self.replace_uses(label, 0));
            self.unit.erase(self.ops[&node.label]);
            self.tree.remove(node.label);
        }
    }

    fn replace_uses(&mut self, old: u32, new: u32) {
        let values = self.values(&[old, new]);
        self.unit.replace_all_uses(values[0], values[1]);
        self.tree.edit_all(&mut |node| {
            node.operands.iter_mut().filter(|label| **label == old).for_each(|label| *label = new)
        });
    }

    fn set_attr(&mut self, label: u32, name: String, value: Option<i64>) {
        match value {
            Some(value) => self.unit.set_attr(self.ops[&label], &name, self.unit.cx().int_attr(value, Type::I64)),
            None => _ = self.unit.remove_attr(self.ops[&label], &name),
        }
        self.tree.edit(label, |node| {
            _ = if let Some(value) = value { node.attrs.insert(name, value) } else { node.attrs.remove(&name) }
        });
    }

    /// The tree that the tables hold, with its links checked in both directions.
    fn read_back(&self, op: Op<'_>, labels: &HashMap<OpId, u32>) -> Node {
        let children: Vec<_> = self.unit.ops(body(op)).collect();
        assert!(self.unit.ops(body(op)).rev().eq(children.iter().rev().copied()));
        assert!(children.iter().all(|child| child.parent() == Some(op)));
        assert!(children.windows(2).all(|pair| self.unit.is_before(pair[0].id(), pair[1].id())));
        Node {
            label: labels[&op.id()],
            operands: op.operands().iter().map(|&value| labels[&self.unit.defining_op(value).unwrap().id()]).collect(),
            attrs: op.attrs().map(|(name, value)| (name.to_owned(), op.cx().as_int(value).unwrap())).collect(),
            children: children.iter().map(|&child| self.read_back(child, labels)).collect(),
        }
    }

    fn check(&self) {
        let labels: HashMap<_, _> = self.ops.iter().map(|(&label, &op)| (op, label)).collect();
        assert_eq!(self.read_back(self.unit.op(self.ops[&0]), &labels), self.tree);
        let live = self.tree.labels();
        assert_eq!(self.unit.walk().map(|op| labels[&op.id()]).collect::<Vec<_>>(), live);
        assert_eq!(self.unit.op_count(), live.len());
        assert!(self.ops.iter().all(|(label, &op)| self.unit.contains(op) == live.contains(label)));

        let (mut expected, mut listed) = (Vec::new(), Vec::new());
        for node in self.tree.all() {
            expected.extend(node.operands.iter().enumerate().map(|(index, &used)| (used, node.label, index)));
            listed
                .extend(self.unit.uses(self.values(&[node.label])[0]).map(|at| (node.label, labels[&at.op], at.index)));
        }
        expected.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn edits_agree_with_a_naive_tree(edits in edits(), unchecked in 0..20_usize) {
        // The first check makes the use lists and the sequence numbers, and later edits must keep them.
        let mut twins = Twins::new();
        let (first, rest) = edits.split_at(unchecked.min(edits.len()));
        first.iter().for_each(|edit| twins.apply(edit));
        twins.check();
        for edit in rest {
            twins.apply(edit);
            twins.check();
        }
    }
}

#[test]
fn order_survives_crowding_one_spot() {
    let mut twins = Twins::new();
    twins.insert(0, Side::End, Vec::new());
    twins.insert(0, Side::End, Vec::new());
    twins.check();
    for step in 0..300 {
        twins.insert(
            if step % 3 == 0 { 0 } else { 1 },
            if step % 3 == 0 { Side::Start } else { Side::After },
            Vec::new(),
        );
    }
    twins.check();
}
