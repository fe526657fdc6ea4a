//! The `{-# ... #-}` sections of a file, and the `dense_resource` attributes that refer to them.

use std::sync::{MutexGuard, PoisonError};

use foldhash::HashMap;

use super::elements::{decode_hex, shaped_type, write_hex};
use crate::{Attr, Context, DialectAttr, Reader, Result, Type, Writer};

/// A blob starts with its alignment, as a little-endian number of this many bytes.
const ALIGNMENT_BYTES: usize = 4;

/// The resources of one file.
#[derive(Default)]
pub(crate) struct Resources {
    /// The `builtin` dialect's, by name. Only those that an attribute refers to are written.
    blobs: HashMap<String, Value>,
    /// Where each name is first referred to.
    first_uses: HashMap<String, usize>,
    /// Those of other dialects and of tools, which are kept as they are.
    dialect_groups: Vec<Group>,
    external_groups: Vec<Group>,
}

type Group = (String, Vec<(String, Value)>);

enum Value {
    Bool(bool),
    String(Vec<u8>),
    Blob(Vec<u8>),
}

fn resources(cx: &Context) -> MutexGuard<'_, Resources> {
    cx.resources().lock().unwrap_or_else(PoisonError::into_inner)
}

/// `dense_resource<name> : tensor<2xf32>`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct ResourceElements {
    name: String,
    ty: Type,
}

impl ResourceElements {
    pub(super) fn read(r: &mut Reader<'_>, ty: Option<Type>) -> Result<Attr> {
        let (position, name) = (r.position(), r.enclosed("<", ">", Reader::keyword_or_string)?.into_owned());
        let (ty, ..) = shaped_type(r, ty)?;
        let mut resources = resources(r.cx());
        let first_use = resources.first_uses.entry(name.clone()).or_insert(position);
        *first_use = position.min(*first_use);
        Ok(r.cx().dialect_attr(Self { name, ty }))
    }
}

impl DialectAttr for ResourceElements {
    fn write_without_type(&self, w: &mut Writer<'_>) {
        w.text("dense_resource<").keyword_or_string(&self.name).text(">");
    }

    fn write(&self, w: &mut Writer<'_>) {
        self.write_without_type(w);
        w.text(" : ").ty(self.ty);
    }

    fn ty(&self) -> Option<Type> {
        Some(self.ty)
    }
}

/// Reads the `{-# ... #-}` that is next.
pub(crate) fn read_resources(r: &mut Reader<'_>) -> Result<()> {
    r.each("{-#", "#-}", |r| {
        let is_external = r.eat("external_resources");
        r.expect(if is_external { "" } else { "dialect_resources" })?;
        r.expect(":")?;
        r.each("{", "}", |r| read_group(r, is_external))
    })
}

fn read_group(r: &mut Reader<'_>, is_external: bool) -> Result<()> {
    let (start, owner) = (r.position(), read_key(r)?);
    let entries = r.list("{", "}", |r| Ok((read_key(r)?, read_value(r)?)))?;
    let mut resources = resources(r.cx());
    if is_external {
        resources.external_groups.push((owner, entries));
    } else if owner != "builtin" {
        resources.dialect_groups.push((owner, entries));
    } else if entries.iter().all(|(_, value)| matches!(value, Value::Blob(_))) {
        resources.blobs.extend(entries);
    } else {
        return Err(r.error_at(start, "the resources of `builtin` must be strings of `0x` and hexadecimal digits"));
    }
    Ok(())
}

fn read_key(r: &mut Reader<'_>) -> Result<String> {
    let key = r.keyword_or_string()?.into_owned();
    r.expect(":").map(|()| key)
}

fn read_value(r: &mut Reader<'_>) -> Result<Value> {
    if let Some(keyword) = ["true", "false"].into_iter().find(|keyword| r.eat(keyword)) {
        return Ok(Value::Bool(keyword == "true"));
    }
    let (start, text) = (r.position(), r.string()?);
    if !text.starts_with(b"0x") {
        return Ok(Value::String(text.into_owned()));
    }
    let blob = decode_hex(&text).filter(|bytes| bytes.len() >= ALIGNMENT_BYTES).map(Value::Blob);
    blob.ok_or_else(|| r.error_at(start, "expected the hexadecimal of a four-byte alignment and of the data"))
}

/// Writes what follows the module and its aliases.
pub(crate) fn write_resources(w: &mut Writer<'_>) {
    let resources = resources(w.cx());
    let mut used: Vec<_> =
        resources.blobs.iter().filter(|(name, _)| resources.first_uses.contains_key(*name)).collect();
    used.sort_by_key(|&(name, _)| (resources.first_uses[name], name));
    let mut dialects = vec![("builtin", used)];
    dialects.extend(resources.dialect_groups.iter().map(borrow_group));
    let external = resources.external_groups.iter().map(borrow_group).collect();

    let mut sections = vec![("dialect_resources", dialects), ("external_resources", external)];
    sections.retain_mut(|(_, groups)| {
        groups.retain(|(_, entries)| !entries.is_empty());
        !groups.is_empty()
    });
    if sections.is_empty() {
        return;
    }
    write_entries(w.text("\n{-#"), 2, sections, |w, groups| {
        write_entries(w.text("{"), 4, groups, |w, entries| {
            write_entries(w.text("{"), 6, entries, write_value).text("}")
        })
        .text("}")
    });
    w.text("#-}\n");
}

fn borrow_group((owner, entries): &Group) -> (&str, Vec<(&String, &Value)>) {
    (owner, entries.iter().map(|(key, value)| (key, value)).collect())
}

/// Writes a line for each `key: value`, and starts the line of the closing bracket.
fn write_entries<'w, 'a, T>(
    w: &'w mut Writer<'a>,
    indent: usize,
    entries: Vec<(impl AsRef<str>, T)>,
    write: impl for<'v> Fn(&'v mut Writer<'a>, T) -> &'v mut Writer<'a>,
) -> &'w mut Writer<'a> {
    for (index, (key, value)) in entries.into_iter().enumerate() {
        write(
            w.text(if index == 0 { "" } else { "," }).newline(indent).keyword_or_string(key.as_ref()).text(": "),
            value,
        );
    }
    w.newline(indent - 2)
}

fn write_value<'w, 'a>(w: &'w mut Writer<'a>, value: &Value) -> &'w mut Writer<'a> {
    match value {
        Value::Bool(value) => w.text(if *value { "true" } else { "false" }),
        Value::String(text) => w.string(text),
        Value::Blob(bytes) => write_hex(w, bytes),
    }
}
