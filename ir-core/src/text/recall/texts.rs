//! Spelling each type and attribute once, for all the writers of a module.

use std::sync::OnceLock;

use crate::Context;
use crate::text::write::Item;

type Text = OnceLock<Box<[u8]>>;

/// By id. The first writer to spell an item leaves the text for the others.
#[derive(Default)]
pub(crate) struct Texts {
    types: Box<[Text]>,
    attrs: Box<[Text]>,
}

impl Texts {
    pub(crate) fn new(cx: &Context) -> Self {
        let room = |count| (0..=count).map(|_| Text::new()).collect();
        if cx.registry().recalls() {
            Self { types: room(cx.types().len()), attrs: room(cx.attrs().len()) }
        } else {
            Self::default()
        }
    }

    /// The place for an item's text, unless it was interned after this table was made.
    #[inline]
    pub(crate) fn get(&self, item: Item) -> Option<&Text> {
        match item {
            Item::Type(ty) => self.types.get(ty.0.get() as usize),
            Item::Attr(attr) => self.attrs.get(attr.0.get() as usize),
        }
    }
}
