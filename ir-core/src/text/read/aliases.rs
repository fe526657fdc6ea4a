//! `#name = attribute` and `!name = type`.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::Reader;
use super::tokens::ascii;
use crate::limits::spelling_limit;
use crate::{Attr, Result, Type};

#[derive(Clone, Copy)]
pub(super) enum Aliased {
    Type(Type),
    Attr(Attr),
}

/// An alias with the depth and length of its expansion, so that a chain of them cannot get round the limits.
#[derive(Clone, Copy)]
pub(super) struct Alias {
    pub(super) value: Aliased,
    depth: u32,
    bytes: usize,
}

/// By name, with its sign.
pub(super) type Aliases<'a> = HashMap<&'a [u8], Alias>;

/// The texts that have been kept with their aliases spelled out: the hash of each, and the bytes of all.
#[derive(Default)]
pub(super) struct SpelledOut(Mutex<(HashSet<u64>, usize)>);

impl SpelledOut {
    /// Counts `text` unless it is known, and returns the bytes so far.
    pub(super) fn add(&self, text: &[u8]) -> usize {
        let hash = FixedState::default().hash_one(text);
        let (known, bytes) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.insert(hash) {
            *bytes += text.len();
        }
        *bytes
    }
}

impl<'a> Reader<'a> {
    /// The `#name` or `!name` that is next, without taking it.
    pub(super) fn peek_alias_name(&self) -> Result<&'a [u8]> {
        Ok(&self.text[self.position..=self.position + self.peek_suffix()?.len()])
    }

    pub(super) fn alias_definition(&mut self) -> Result<()> {
        let (start, name) = (self.position, self.peek_alias_name()?);
        if name.contains(&b'.') {
            return Err(self.error("a name with a `.` belongs to a dialect, and cannot be an alias"));
        }
        self.advance_to(start + name.len());
        self.expect("=")?;
        self.expansion = 0;
        let (value, depth) = self.measuring_depth(|r| match name[0] {
            b'!' => r.ty().map(Aliased::Type),
            _ if r.eat("loc") => r.enclosed("(", ")", Self::location).map(Aliased::Attr),
            _ => r.attr().map(Aliased::Attr),
        })?;
        let bytes = self.expansion.saturating_add(self.token_end - start);
        // Attributes that are written through aliases again, such as locations, are never spelled out.
        let bytes = if matches!(value, Aliased::Attr(attr) if self.cx.attr_data(attr).alias(self.cx).is_some()) {
            1
        } else {
            bytes
        };
        let limit = spelling_limit(self.text.len());
        if bytes > limit {
            return Err(self.error_at(start, format_args!("this alias expands to more than {limit} bytes")));
        }
        match Arc::make_mut(&mut self.aliases).insert(name, Alias { value, depth, bytes }) {
            Some(_) => Err(self.error_at(start, format_args!("the alias `{}` is defined twice", ascii(name)))),
            None => Ok(()),
        }
    }

    /// Takes the alias `name`, which is next.
    pub(super) fn use_alias(&mut self, name: &[u8]) -> Result<Aliased> {
        let Some(&alias) = self.aliases.get(name) else {
            return Err(self.error(format_args!("the alias `{}` is not defined", ascii(name))));
        };
        self.reach_depth(alias.depth)?;
        self.expansion = self.expansion.saturating_add(alias.bytes);
        self.advance_to(self.position + name.len());
        Ok(alias.value)
    }
}
