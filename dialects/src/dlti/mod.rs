//! The `dlti` dialect: what a module says about its target, and the sizes that follow from it.

mod layout;

use accolade_ir_core::schema::Dialect;
use accolade_ir_core::{Attr, DialectAttr, Reader, Registry, Result, Writer};
pub use layout::DataLayout;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("dlti").attrs(&[
        ("dl_entry", Entry::read),
        ("dl_spec", |r| Table::read(r, "dl_spec")),
        ("map", |r| Table::read(r, "map")),
        ("target_device_spec", |r| Table::read(r, "target_device_spec")),
        ("target_system_spec", |r| Table::read(r, "target_system_spec")),
    ]));
}

/// `#dlti.dl_entry<key, value>`, whose key is a type or a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Entry {
    key: Attr,
    value: Attr,
}

impl Entry {
    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        let entry = r.enclosed("<", ">", |r| Self::read_pair(r, ","))?;
        Ok(r.cx().dialect_attr(entry))
    }

    fn read_pair(r: &mut Reader<'_>, separator: &str) -> Result<Self> {
        let key = if r.peek() == b'"' { r.cx().bytes_attr(&r.string()?) } else { r.cx().type_attr(r.ty()?) };
        r.expect(separator)?;
        Ok(Self { key, value: r.attr()? })
    }

    /// Reads `key = value` or a whole attribute.
    fn read_in_table(r: &mut Reader<'_>) -> Result<Self> {
        if r.peek() != b'#' {
            return Self::read_pair(r, "=");
        }
        let (start, attr) = (r.position(), r.attr()?);
        r.cx().attr_as(attr).copied().ok_or_else(|| r.error_at(start, "expected a `#dlti.dl_entry`"))
    }
}

impl DialectAttr for Entry {
    fn write(&self, w: &mut Writer<'_>) {
        w.text("#dlti.dl_entry<").attr(self.key).text(", ").attr(self.value).text(">");
    }
}

/// `#dlti.dl_spec<key = value, ...>`, and the other attributes of that shape.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Table {
    mnemonic: &'static str,
    entries: Box<[Entry]>,
}

impl Table {
    fn read(r: &mut Reader<'_>, mnemonic: &'static str) -> Result<Attr> {
        let (start, entries) = (r.position(), r.list("<", ">", Entry::read_in_table)?);
        let mut keys = foldhash::HashSet::default();
        match entries.iter().find(|entry| !keys.insert(entry.key)) {
            Some(entry) => Err(r.error_at(start, format_args!("the key {} is repeated", r.cx().spell_attr(entry.key)))),
            None => Ok(r.cx().dialect_attr(Self { mnemonic, entries: entries.into() })),
        }
    }
}

impl DialectAttr for Table {
    fn write(&self, w: &mut Writer<'_>) {
        w.text("#dlti.").text(self.mnemonic).text("<");
        w.list(&self.entries, |w, entry| w.attr(entry.key).text(" = ").attr(entry.value)).text(">");
    }
}
