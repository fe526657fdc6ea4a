//! Choosing aliases, with LLVM's names and order.

use foldhash::HashMap;

use super::Writer;
use crate::limits::with_stack;
use crate::{Attr, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    Type(Type),
    Attr(Attr),
}

/// One appearance of an item in the output.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Visit {
    pub(super) item: Item,
    /// Whether its alias may be defined after the module, as that of an op's location may.
    pub(super) may_come_last: bool,
}

pub(super) struct Alias {
    pub(super) item: Item,
    /// With its sign.
    pub(super) name: Box<str>,
    pub(super) comes_last: bool,
}

struct Node {
    item: Item,
    name: Option<String>,
    /// Zero if neither the item nor any part of it has an alias; else more than that of every part.
    depth: usize,
    comes_last: bool,
    parts: Vec<usize>,
}

struct Graph<'a> {
    /// Lists the parts of an item instead of spelling them.
    lister: Writer<'a>,
    /// In order of first appearance.
    nodes: Vec<Node>,
    positions: HashMap<Item, usize>,
}

/// The aliases for the items that `visits` reach, each after those that it uses.
pub(super) fn choose(lister: Writer<'_>, visits: impl Iterator<Item = Visit>) -> Vec<Alias> {
    let mut graph = Graph { lister, nodes: Vec::new(), positions: HashMap::default() };
    visits.for_each(|visit| _ = graph.visit(visit.item, visit.may_come_last));
    let mut nodes: Vec<_> = graph.nodes.iter().filter_map(|node| Some((node.name.as_deref()?, node))).collect();
    nodes.sort_by_key(|&(name, node)| (node.depth, matches!(node.item, Item::Attr(_)), name));
    let mut counts = HashMap::<&str, usize>::default();
    let number = |(name, node): (_, &Node)| {
        let count = *counts.entry(name).and_modify(|count| *count += 1).or_default();
        let sign = if matches!(node.item, Item::Type(_)) { '!' } else { '#' };
        let name = match count {
            0 => format!("{sign}{name}"),
            _ if name.ends_with(|c: char| c.is_ascii_digit()) => format!("{sign}{name}_{count}"),
            _ => format!("{sign}{name}{count}"),
        };
        Alias { item: node.item, name: name.into(), comes_last: node.comes_last }
    };
    nodes.into_iter().map(number).collect()
}

impl Graph<'_> {
    fn visit(&mut self, item: Item, may_come_last: bool) -> usize {
        if let Some(&position) = self.positions.get(&item) {
            if !may_come_last {
                self.bring_forward(position);
            }
            return position;
        }
        let (cx, position) = (self.lister.cx, self.nodes.len());
        let name = match item {
            Item::Type(ty) => cx.type_data(ty).alias(cx),
            Item::Attr(attr) => cx.attr_data(attr).alias(cx),
        };
        let name = name.map(|name| String::from_utf8_lossy(&super::names::sanitized(&name, b"$_-")).into_owned());
        self.positions.insert(item, position);
        self.nodes.push(Node {
            item,
            depth: name.is_some().into(),
            name,
            comes_last: may_come_last,
            parts: Vec::new(),
        });

        self.lister.out.clear();
        self.lister.spell(item);
        let listed = self.lister.visits.replace(Vec::new()).unwrap_or_default();
        let parts: Vec<_> = listed.iter().map(|part| with_stack(|| self.visit(part.item, may_come_last))).collect();
        if let Some(deepest) = parts.iter().map(|&part| self.nodes[part].depth).max().filter(|&depth| depth > 0) {
            self.nodes[position].depth = deepest + 1;
        }
        self.nodes[position].parts = parts;
        position
    }

    fn bring_forward(&mut self, position: usize) {
        let mut pending = vec![position];
        while let Some(node) = pending.pop().map(|position| &mut self.nodes[position]) {
            if std::mem::take(&mut node.comes_last) {
                pending.extend(&node.parts);
            }
        }
    }
}
