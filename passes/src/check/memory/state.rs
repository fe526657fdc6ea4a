//! The state of memory on all the paths that reach one place, and the objects that it is about.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;

use super::storage::{Cell, ObjectId, Storage};
use super::targets::Referent;
use crate::analysis::summary::{Declared, VariableId};
use crate::check::logic::{Guard, Logic, Term, Trail, Trust, Version};

/// States share their objects in chunks of this many, so that a branch copies little.
const CHUNK: usize = 32;

/// What makes an object the same one each time that it is met.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::check) enum Identity<'s> {
    Global(&'s str),
    /// A local, or a dummy argument whose actual argument is unknown or a value.
    Variable(u32, VariableId),
    /// The memory allocated for a descriptor; the number tells apart allocations that live at the same time.
    Allocation(Cell, u32),
    /// Holds the entries of an object that were still open when its life ended.
    Abandoned(ObjectId),
    /// What a descriptor that we did not see being set refers to.
    Behind(Cell, Version),
}

#[derive(Default)]
pub(in crate::check) struct Object {
    /// The name in the source of the variable that it was first met through.
    pub name: String,
    /// The state before anything happens to it.
    pub initial: Rc<Storage>,
    pub declared: Option<Declared>,
    /// Whether it is there from the start of its scope, as an allocation is not.
    pub is_variable: bool,
    /// Whether it is a global whose definition we lack.
    pub is_undefined: bool,
    /// Whether it is a compute construct's own copy.
    pub is_private: bool,
    /// Whether code that we do not have can name it.
    pub is_shared: bool,
    /// Whether an unknown pointer may refer to it.
    pub is_target: bool,
    /// Whether it may be another name for any target.
    pub is_wild: bool,
    /// Whether it may be an absent argument or an unallocated array.
    pub may_not_exist: bool,
    /// That of what is unknown about its shape and type.
    pub trust: Trust,
    /// How many calls deep its life begins.
    pub depth: usize,
    /// The serial number of the innermost loop that ran when it was first allocated.
    pub born_in: Option<u32>,
    /// The allocatable that it is the memory of, unless it has ever been moved to another.
    pub owner: Option<Cell>,
}

impl Object {
    pub(in crate::check) fn new(name: String, initial: Storage, depth: usize) -> Self {
        Self { name, initial: Rc::new(initial), depth, ..Self::default() }
    }
}

#[derive(Default)]
pub(in crate::check) struct Objects<'s> {
    rows: Vec<Object>,
    ids: HashMap<Identity<'s>, ObjectId>,
    pub shared: Vec<ObjectId>,
    pub undefined: Vec<ObjectId>,
    pub targets: Vec<ObjectId>,
    pub wild: Vec<ObjectId>,
}

impl<'s> Objects<'s> {
    pub(in crate::check) fn find(&self, identity: &Identity<'s>) -> Option<ObjectId> {
        self.ids.get(identity).copied()
    }

    pub(in crate::check) fn intern(&mut self, identity: Identity<'s>, describe: impl FnOnce() -> Object) -> ObjectId {
        *self.ids.entry(identity).or_insert_with(|| {
            let (id, object) = (ObjectId(self.rows.len() as u32), describe());
            self.shared.extend(object.is_shared.then_some(id));
            self.undefined.extend(object.is_undefined.then_some(id));
            self.targets.extend(object.is_target.then_some(id));
            self.wild.extend(object.is_wild.then_some(id));
            self.rows.push(object);
            id
        })
    }
}

impl std::ops::IndexMut<ObjectId> for Objects<'_> {
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.rows[id.0 as usize]
    }
}

impl std::ops::Index<ObjectId> for Objects<'_> {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.rows[id.0 as usize]
    }
}

type Chunk = [Option<Rc<Storage>>; CHUNK];

#[derive(Clone, Default)]
pub(in crate::check) struct State {
    /// Objects without an entry are as they began.
    chunks: Vec<Option<Rc<Chunk>>>,
    pub trail: Trail,
    /// The objects that may have queued work.
    pub busy: Rc<BTreeSet<ObjectId>>,
    pub default_queue: Option<Term>,
}

impl State {
    fn entry(&self, id: ObjectId) -> Option<&Rc<Storage>> {
        self.chunks.get(id.0 as usize / CHUNK)?.as_ref()?[id.0 as usize % CHUNK].as_ref()
    }

    fn slot(&mut self, id: ObjectId) -> &mut Option<Rc<Storage>> {
        let chunk = id.0 as usize / CHUNK;
        if self.chunks.len() <= chunk {
            self.chunks.resize(chunk + 1, None);
        }
        &mut Rc::make_mut(self.chunks[chunk].get_or_insert_default())[id.0 as usize % CHUNK]
    }

    /// Whether anything has happened to the object since it was last reset.
    pub(in crate::check) fn is_touched(&self, id: ObjectId) -> bool {
        self.entry(id).is_some()
    }

    pub(in crate::check) fn touched(&self) -> impl Iterator<Item = (ObjectId, &Storage)> {
        let chunks = self.chunks.iter().enumerate().filter_map(|(index, chunk)| Some((index, chunk.as_ref()?)));
        chunks.flat_map(|(chunk, slots)| {
            let id = move |slot| ObjectId((chunk * CHUNK + slot) as u32);
            slots.iter().enumerate().filter_map(move |(slot, storage)| Some((id(slot), storage.as_deref()?)))
        })
    }

    pub(in crate::check) fn get(&self, objects: &Objects, id: ObjectId) -> Rc<Storage> {
        self.entry(id).unwrap_or(&objects[id].initial).clone()
    }

    pub(in crate::check) fn get_mut(&mut self, objects: &Objects, id: ObjectId) -> &mut Storage {
        Rc::make_mut(self.slot(id).get_or_insert_with(|| objects[id].initial.clone()))
    }

    pub(in crate::check) fn set(&mut self, id: ObjectId, storage: Storage) {
        *self.slot(id) = Some(Rc::new(storage));
    }

    pub(in crate::check) fn reset(&mut self, id: ObjectId) {
        if self.is_touched(id) {
            *self.slot(id) = None;
        }
    }

    /// The objects whose entries are not the very same in both states.
    pub(in crate::check) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = ObjectId> + 'a {
        let chunk = |state: &Self, index: usize| state.chunks.get(index).and_then(Option::as_ref).map(Rc::as_ptr);
        (0..self.chunks.len().max(other.chunks.len()))
            .filter(move |&index| chunk(self, index) != chunk(other, index))
            .flat_map(|index| (index * CHUNK..(index + 1) * CHUNK).map(|id| ObjectId(id as u32)))
            .filter(|&id| self.entry(id).map(Rc::as_ptr) != other.entry(id).map(Rc::as_ptr))
    }

    /// The paths on which an object may exist. What is known about it on the others means nothing.
    pub(in crate::check) fn existence(&self, objects: &Objects, logic: &mut Logic, id: ObjectId) -> Guard {
        let Some((parent, cell)) = &objects[id].owner else { return Guard::ALWAYS };
        let choices = self.get(objects, *parent).targets.of(cell);
        let may_be_it = |target: &Referent| matches!(target, Referent::Unknown(_)) || target.object() == Some(id);
        let guard = logic.any(choices.iter().filter(|choice| may_be_it(&choice.0)).map(|choice| choice.1));
        logic.settle(guard)
    }

    /// Adds the paths of `other`. Returns the number of objects in which the two differed.
    pub(in crate::check) fn join(&mut self, objects: &Objects, logic: &mut Logic, mut other: Self) -> usize {
        let mut different: Vec<_> = self.differences(&other).collect();
        let count = different.len();
        // Facts about an allocation that only one side has need no guard, and so outlast conditions that grow too large.
        let owned: Vec<_> = different.iter().copied().filter(|&id| objects[id].owner.is_some()).collect();
        if !owned.is_empty() {
            let [ours, theirs] = [&*self, &other].map(|state| {
                logic.follow(state.trail);
                owned.iter().map(|&id| state.existence(objects, logic, id).is_possible()).collect::<Vec<_>>()
            });
            for (id, sides) in owned.into_iter().zip(ours.into_iter().zip(theirs)) {
                match sides {
                    (true, false) => *other.slot(id) = self.entry(id).cloned(),
                    (false, true) => *self.slot(id) = other.entry(id).cloned(),
                    _ => {}
                }
            }
            different.retain(|&id| self.entry(id).map(Rc::as_ptr) != other.entry(id).map(Rc::as_ptr));
        }
        if logic.is_more_than_a_branch([self.trail, other.trail]) {
            let originals = [self.clone(), other.clone()];
            for (state, counterpart) in [&mut other, &mut *self].into_iter().zip(&originals) {
                logic.follow(state.trail);
                different
                    .iter()
                    .for_each(|&id| state.get_mut(objects, id).settle(logic, &counterpart.get(objects, id)));
            }
        }
        let (trail, is_ours) = logic.meet([self.trail, other.trail]);
        for &id in &different {
            self.get_mut(objects, id).join(logic, id, is_ours, &other.get(objects, id));
        }
        if self.default_queue != other.default_queue {
            self.default_queue = Some(logic.terms.fresh(Trust::Lost.into()));
        }
        if self.busy != other.busy {
            self.busy = Rc::new(self.busy.union(&other.busy).copied().collect());
        }
        self.trail = trail;
        count
    }
}
