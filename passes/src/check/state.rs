//! The state of memory along a set of paths, and the objects that it is about.

use std::rc::Rc;

use foldhash::HashMap;

use super::facts::Facts;
use super::program::Site;
use super::region::Region;
use super::storage::{Cell, ObjectId, Storage};
use super::term::{Term, Terms};
use crate::analysis::summary::{Declared, VariableId};

/// States share their objects in chunks of this many, so that a branch copies little.
const CHUNK: usize = 32;

/// What makes an object the same one each time that it is met.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity<'s> {
    Global(&'s str),
    /// A local, or a dummy argument whose actual argument is unknown or a value.
    Variable(u32, VariableId),
    /// The memory allocated for a descriptor; the number tells apart allocations that live at the same time.
    Allocation(Cell, u32),
    /// What a descriptor that we did not see being set refers to.
    Behind(Cell, u32),
}

#[derive(Default)]
pub(super) struct Object {
    /// The name in the source of the variable that it was first met through.
    pub name: String,
    /// The state before anything happens to it.
    pub initial: Rc<Storage>,
    pub declared: Option<Declared>,
    /// Whether it is there from the start of its scope, as an allocation is not.
    pub is_variable: bool,
    pub is_global: bool,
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
    /// How many calls deep its life begins.
    pub depth: usize,
    /// The serial number of the innermost loop that ran when it was first allocated.
    pub born_in: Option<u32>,
}

impl Object {
    pub(super) fn new(name: String, initial: Storage, depth: usize) -> Self {
        Self { name, initial: Rc::new(initial), depth, ..Self::default() }
    }
}

#[derive(Default)]
pub(super) struct Objects<'s> {
    rows: Vec<Object>,
    ids: HashMap<Identity<'s>, ObjectId>,
    pub shared: Vec<ObjectId>,
    pub unshared_globals: Vec<ObjectId>,
    pub targets: Vec<ObjectId>,
    pub wild: Vec<ObjectId>,
}

impl<'s> Objects<'s> {
    pub(super) fn find(&self, identity: &Identity<'s>) -> Option<ObjectId> {
        self.ids.get(identity).copied()
    }

    pub(super) fn intern(&mut self, identity: Identity<'s>, describe: impl FnOnce() -> Object) -> ObjectId {
        *self.ids.entry(identity).or_insert_with(|| {
            let (id, object) = (ObjectId(self.rows.len() as u32), describe());
            self.shared.extend(object.is_shared.then_some(id));
            self.unshared_globals.extend((object.is_global && !object.is_shared).then_some(id));
            self.targets.extend(object.is_target.then_some(id));
            self.wild.extend(object.is_wild.then_some(id));
            self.rows.push(object);
            id
        })
    }
}

impl std::ops::Index<ObjectId> for Objects<'_> {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.rows[id.0 as usize]
    }
}

/// A clause of a construct that has begun and not ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct OpenClause {
    pub site: Site,
    pub held: Option<Cell>,
    pub attached: Option<Cell>,
}

type Chunk = [Option<Rc<Storage>>; CHUNK];

#[derive(Clone, Default)]
pub(super) struct State {
    /// Objects without an entry are as they began.
    chunks: Vec<Option<Rc<Chunk>>>,
    /// The version of the shared objects without an entry, once unknown code may have changed them.
    pub epoch: u32,
    pub facts: Facts,
    pub open: Vec<OpenClause>,
    /// The objects that may have queued work.
    pub busy: Vec<ObjectId>,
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
    pub(super) fn is_touched(&self, id: ObjectId) -> bool {
        self.entry(id).is_some()
    }

    pub(super) fn touched(&self) -> impl Iterator<Item = (ObjectId, &Storage)> {
        let chunks = self.chunks.iter().enumerate().filter_map(|(index, chunk)| Some((index, chunk.as_ref()?)));
        chunks.flat_map(|(chunk, slots)| {
            let id = move |slot| ObjectId((chunk * CHUNK + slot) as u32);
            slots.iter().enumerate().filter_map(move |(slot, storage)| Some((id(slot), storage.as_deref()?)))
        })
    }

    pub(super) fn get(&self, objects: &Objects, id: ObjectId) -> Rc<Storage> {
        match (self.entry(id), &objects[id]) {
            (Some(storage), _) => storage.clone(),
            (None, object) if object.is_shared && self.epoch != 0 => {
                Rc::new(Storage { mappings: object.initial.mappings.clone(), ..Storage::unknown(self.epoch) })
            }
            (None, object) => object.initial.clone(),
        }
    }

    pub(super) fn get_mut(&mut self, objects: &Objects, id: ObjectId) -> &mut Storage {
        let current = self.get(objects, id);
        Rc::make_mut(self.slot(id).insert(current))
    }

    pub(super) fn set(&mut self, id: ObjectId, storage: Storage) {
        *self.slot(id) = Some(Rc::new(storage));
    }

    pub(super) fn reset(&mut self, id: ObjectId) {
        if self.is_touched(id) {
            *self.slot(id) = None;
        }
    }

    /// Detaches the descriptor once, or altogether.
    pub(super) fn detach(&mut self, objects: &Objects, (object, cell): &(ObjectId, Region), altogether: bool) {
        while let Some(index) = self.get(objects, *object).attached.iter().position(|attached| attached == cell) {
            self.get_mut(objects, *object).attached.remove(index);
            if !altogether {
                break;
            }
        }
    }

    /// The work that copying or comparing this state takes.
    pub(super) fn weight(&self) -> usize {
        1 + self.chunks.len() / 8
    }

    /// The objects whose entries are not the very same in both states.
    fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = ObjectId> + 'a {
        let chunk = |state: &Self, index: usize| state.chunks.get(index).and_then(Option::as_ref).map(Rc::as_ptr);
        (0..self.chunks.len().max(other.chunks.len()))
            .filter(move |&index| chunk(self, index) != chunk(other, index))
            .flat_map(|index| (index * CHUNK..(index + 1) * CHUNK).map(|id| ObjectId(id as u32)))
            .filter(|&id| self.entry(id).map(Rc::as_ptr) != other.entry(id).map(Rc::as_ptr))
    }

    /// Whether the states differ at most in values and facts, so that joining them loses nothing about mappings.
    pub(super) fn agrees_with(&self, objects: &Objects, other: &Self) -> bool {
        (&self.open, self.default_queue, self.epoch == 0) == (&other.open, other.default_queue, other.epoch == 0)
            && self.differences(other).all(|id| self.get(objects, id).agrees_with(&other.get(objects, id)))
    }

    /// Whether the states have the same mappings, though perhaps not the same newest copies.
    pub(super) fn maps_like(&self, objects: &Objects, other: &Self) -> bool {
        self.open == other.open
            && self.differences(other).all(|id| self.get(objects, id).mappings == other.get(objects, id).mappings)
    }

    /// Keeps what also holds for `other`, which has the same open clauses.
    pub(super) fn join(&mut self, objects: &Objects, terms: &mut Terms, other: &Self) {
        for id in self.differences(other).collect::<Vec<_>>() {
            self.get_mut(objects, id).join(terms, &other.get(objects, id));
        }
        if self.epoch != other.epoch {
            self.epoch = terms.serial();
        }
        if self.default_queue != other.default_queue {
            self.default_queue = Some(terms.fresh(Default::default()));
        }
        self.facts.intersect(&other.facts);
    }
}
