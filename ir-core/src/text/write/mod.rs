//! Writing MLIR text, byte for byte as LLVM 22 does.

mod aliases;
mod attrs;
mod format;
mod module;
mod names;
mod ops;
mod output;
mod regions;
mod types;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) use aliases::Item;
pub(crate) use module::write_module;
pub use regions::RegionStyle;

use super::recall::{Templates, Texts};
use crate::limits::{spelling_limit, with_stack};
use crate::text::padded::push_first;
use crate::text::read::is_bare_name;
use crate::{Attr, Context, MAX_NESTING, Type, Unit};
use aliases::Visit;
use output::SHORTEST_BORROWED;

/// Which form to write.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct WriteOptions {
    /// Write every op in generic form.
    pub generic: bool,
    /// Write locations.
    pub locations: bool,
    /// Write `f80` and `f128` numbers as bits. LLVM reads a decimal of any format as an `f64`, and so loses digits.
    pub exact_floats: bool,
}

/// What the writers of one module share.
struct Shared {
    options: WriteOptions,
    alias_names: foldhash::HashMap<Item, Box<str>>,
    texts: Texts,
    /// The bytes in `texts`, and the most that they may be.
    spelled: AtomicUsize,
    limit: usize,
}

impl Shared {
    fn new(options: WriteOptions, source_len: usize) -> Self {
        let (alias_names, texts, spelled) = Default::default();
        Self { options, alias_names, texts, spelled, limit: spelling_limit(source_len) }
    }
}

/// A buffer of MLIR text, which dialects use to write their own syntax. Its methods chain.
pub struct Writer<'a> {
    cx: &'a Context,
    shared: &'a Shared,
    pub(super) out: Vec<u8>,
    /// The long spellings that belong in `out`, if they are not to be copied there.
    borrowed: Option<Vec<(usize, &'a [u8])>>,
    /// The unit whose values and blocks are named.
    unit: Option<&'a Unit>,
    pub(super) names: names::Names,
    pub(super) templates: Templates,
    indent: usize,
    /// The dialect whose prefix op names leave out.
    default_dialect: &'static str,
    /// How deep in a type or attribute the writer is, and where the outermost one began.
    depth: u32,
    spelling_start: usize,
    pub(super) is_over_limit: bool,
    /// The recursive types that are being spelled.
    open_types: Vec<Type>,
    /// The items whose aliases are still to be defined. One that refers to itself must spell them out until then.
    undefined_aliases: foldhash::HashSet<Item>,
    /// When aliases are being chosen: the types and attributes met, which are then not spelled.
    visits: Option<Vec<Visit>>,
    /// The first block of the outermost module, and where in the output its ops belong.
    module_body: Option<(crate::BlockId, usize)>,
}

impl Context {
    /// The spelling of a type, without aliases.
    pub fn spell_type(&self, ty: Type) -> String {
        self.spell(|w| _ = w.ty(ty))
    }

    /// The spelling of an attribute, without aliases.
    pub fn spell_attr(&self, attr: Attr) -> String {
        self.spell(|w| _ = w.attr(attr))
    }

    fn spell(&self, write: impl FnOnce(&mut Writer<'_>)) -> String {
        let shared = Shared::new(WriteOptions::default(), self.source().text().len());
        let mut writer = Writer::new(self, &shared);
        write(&mut writer);
        String::from_utf8_lossy(&writer.out).into_owned()
    }
}

pub(super) fn write_string(text: &[u8], out: &mut Vec<u8>) {
    const HEX: &[u8; 16] = b"0123456789ABCDEF";
    let is_special = |&byte: &u8| !(b' '..=b'~').contains(&byte) | (byte == b'"') | (byte == b'\\');
    // A fold over sixteen bytes has no early exit, so it is one vector operation; most strings have nothing to escape.
    let has_special = |chunk: &[u8; 16]| chunk.iter().fold(false, |found, byte| found | is_special(byte));
    let is_plain = match text.last_chunk() {
        Some(last) => !(has_special(last) || text.as_chunks().0.iter().any(has_special)),
        None => !text.iter().any(is_special),
    };
    out.push(b'"');
    let mut rest = text;
    while let Some(special) = (!is_plain).then(|| rest.iter().position(is_special)).flatten() {
        out.extend_from_slice(&rest[..special]);
        match usize::from(rest[special]) {
            0x5C => out.extend_from_slice(b"\\\\"),
            byte => out.extend_from_slice(&[b'\\', HEX[byte / 16], HEX[byte % 16]]),
        }
        rest = &rest[special + 1..];
    }
    out.extend_from_slice(rest);
    out.push(b'"');
}

impl<'a> Writer<'a> {
    fn new(cx: &'a Context, shared: &'a Shared) -> Self {
        Self {
            cx,
            shared,
            out: Vec::new(),
            borrowed: None,
            unit: None,
            names: names::Names::default(),
            templates: Templates::default(),
            indent: 0,
            default_dialect: "builtin",
            depth: 0,
            spelling_start: 0,
            is_over_limit: false,
            open_types: Vec::new(),
            undefined_aliases: foldhash::HashSet::default(),
            visits: None,
            module_body: None,
        }
    }

    /// The context of what is being written.
    #[inline]
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    /// Which form is being written.
    #[inline]
    pub fn options(&self) -> WriteOptions {
        self.shared.options
    }

    /// Writes text as it is.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    /// Writes bytes as they are.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.out.extend_from_slice(bytes);
        self
    }

    /// Writes an integer in decimal.
    #[inline]
    pub fn int(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    /// Writes an integer, or `?` for `None`.
    pub fn int_or_unknown(&mut self, value: Option<i64>) -> &mut Self {
        match value {
            Some(value) => self.int(value),
            None => self.text("?"),
        }
    }

    /// Writes a string with quotes and escapes.
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        write_string(text.as_ref(), &mut self.out);
        self
    }

    /// Writes a name, with quotes if it needs them.
    pub fn keyword_or_string(&mut self, name: &str) -> &mut Self {
        if is_bare_name(name.as_bytes()) { self.text(name) } else { self.string(name) }
    }

    /// Writes `@name`.
    pub fn symbol(&mut self, name: &str) -> &mut Self {
        self.text("@").keyword_or_string(name)
    }

    /// Writes items with `, ` between them.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            write(self, item);
        }
        self
    }

    /// Starts a line, `extra` spaces further in than the current op.
    #[inline]
    pub fn newline(&mut self, extra: usize) -> &mut Self {
        self.text("\n").margin(extra)
    }

    #[inline(always)]
    fn margin(&mut self, extra: usize) -> &mut Self {
        match self.indent + extra {
            len @ ..=32 => push_first(&mut self.out, &[b' '; 32], len),
            len => self.out.resize(self.out.len() + len, b' '),
        }
        self
    }

    /// Writes a type or attribute through its alias or its remembered spelling, or else spells it.
    #[inline]
    fn item(&mut self, item: Item) -> &mut Self {
        // A recursive type's members are spelled differently inside it.
        let remembered = self.shared.texts.get(item).filter(|_| self.open_types.is_empty());
        match remembered.and_then(OnceLock::get) {
            Some(spelling) if self.depth == 0 => self.whole_spelling(spelling),
            _ => self.new_item(item, remembered),
        }
    }

    /// Writes the spelling of what is no part of another type or attribute.
    #[inline]
    fn whole_spelling(&mut self, spelling: &'a [u8]) -> &mut Self {
        match &mut self.borrowed {
            Some(borrowed) if spelling.len() >= SHORTEST_BORROWED => {
                borrowed.push((self.out.len(), spelling));
                self.looks_further();
                self
            }
            _ => self.bytes(spelling),
        }
    }

    fn new_item(&mut self, item: Item, remembered: Option<&'a OnceLock<Box<[u8]>>>) -> &mut Self {
        let (start, shared) = (self.out.len(), self.shared);
        if self.depth == 0 {
            self.spelling_start = start;
        }
        // Records name each other, so a type can be far deeper and longer than any that the reader saw spelled out.
        self.is_over_limit |= self.depth > 4 * MAX_NESTING || start - self.spelling_start > shared.limit;
        if self.is_over_limit {
            return self;
        }
        if let Some(visits) = &mut self.visits {
            visits.push(Visit { item, may_come_last: false });
        } else if let Some(remembered) = remembered.filter(|_| self.depth == 0) {
            let spelling = remembered.get_or_init(|| {
                self.name_or_spell(item);
                let len = self.out.len() - start;
                self.is_over_limit |= shared.spelled.fetch_add(len, Ordering::Relaxed) + len > shared.limit;
                if self.is_over_limit { Box::default() } else { self.out[start..].into() }
            });
            self.out.truncate(start);
            self.whole_spelling(spelling);
        } else if let Some(spelling) = remembered.and_then(OnceLock::get) {
            self.bytes(spelling);
        } else {
            self.name_or_spell(item);
        }
        self
    }

    fn name_or_spell(&mut self, item: Item) {
        match self.shared.alias_names.get(&item).filter(|_| !self.undefined_aliases.contains(&item)) {
            Some(name) => _ = self.text(name),
            None => self.spell(item),
        }
    }

    fn spell(&mut self, item: Item) {
        self.depth += 1;
        with_stack(|| match item {
            Item::Type(ty) => self.spell_type(ty),
            Item::Attr(attr) => self.spell_attr(attr),
        });
        self.depth -= 1;
    }
}
