//! Finding a declared field by its name.

/// More than an op can have fields of one sort, so some entry is always free.
const ENTRIES: usize = 128;
const FREE: u8 = u8::MAX;

/// The positions of fields, by open addressing on their names. Most names that are looked up are literals, whose hash
/// the compiler works out.
pub(super) struct Slots([u8; ENTRIES]);

#[inline(always)]
fn hash(name: &str) -> usize {
    let byte = |index: usize| name.as_bytes().get(index).map_or(0, |&byte| usize::from(byte));
    name.len() * 11 + byte(0) * 5 + byte(name.len() / 2)
}

impl Slots {
    pub(super) fn new(names: impl Iterator<Item = &'static str>) -> Self {
        let mut entries = [FREE; ENTRIES];
        for (slot, name) in (0..).zip(names) {
            let mut index = hash(name);
            while entries[index % ENTRIES] != FREE {
                index += 1;
            }
            entries[index % ENTRIES] = slot;
        }
        Self(entries)
    }

    /// The position of the field `name`, given the name at each.
    #[inline(always)]
    pub(super) fn find(&self, name: &str, name_at: impl Fn(usize) -> &'static str) -> Option<usize> {
        let mut index = hash(name);
        loop {
            let slot = usize::from(Some(self.0[index % ENTRIES]).filter(|&slot| slot != FREE)?);
            if std::ptr::eq(name_at(slot), name) || name_at(slot) == name {
                return Some(slot);
            }
            index += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_with_one_hash_are_told_apart() {
        let names = ["aaa", "aab", "b", "aac"];
        let slots = Slots::new(names.into_iter());
        let found = ["aaa", "aab", "b", "aac", "aad", ""].map(|name| slots.find(name, |slot| names[slot]));
        assert_eq!(found, [Some(0), Some(1), Some(2), Some(3), None, None]);
    }
}
