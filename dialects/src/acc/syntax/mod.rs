//! The pieces of syntax that formats cannot describe.

pub(super) mod clauses;
pub(super) mod data;
pub(super) mod loops;
pub(super) mod routine;

use accolade_ir_core::schema::AttrKind;
use accolade_ir_core::{Attr, OpState, Reader, Result, Writer};

use super::DeviceType;

fn read_device_type(r: &mut Reader<'_>) -> Result<Attr> {
    let (start, attr) = (r.position(), r.attr()?);
    DeviceType::get(r.cx(), attr).map(|_| attr).ok_or_else(|| r.error_at(start, "expected a device type"))
}

/// Reads the `[device type]` that may follow a value.
fn read_device_type_suffix(r: &mut Reader<'_>) -> Result<Attr> {
    if r.at("[") { r.enclosed("[", "]", read_device_type) } else { Ok(r.cx().dialect_attr(DeviceType::None)) }
}

fn write_device_type<'w, 'a>(w: &'w mut Writer<'a>, device_type: DeviceType) -> &'w mut Writer<'a> {
    w.text("#acc.device_type<").text(device_type.keyword()).text(">")
}

fn write_device_type_suffix<'w, 'a>(w: &'w mut Writer<'a>, device_type: DeviceType) -> &'w mut Writer<'a> {
    if device_type == DeviceType::None { w } else { write_device_type(w.text(" ["), device_type).text("]") }
}

fn set_array(r: &Reader<'_>, state: &mut OpState, name: &str, items: impl IntoIterator<Item = Attr>) {
    state.set_attr(name, r.cx().array_attr(items));
}

/// Reads what follows a keyword that may stand alone: nothing, or `([device types], values)` with either part left out.
/// Sets the attribute `bare` to the device types that have no value.
fn read_optional_values<'a>(
    r: &mut Reader<'a>,
    state: &mut OpState,
    bare: &str,
    read_values: impl FnOnce(&mut Reader<'a>, &mut OpState) -> Result<()>,
) -> Result<()> {
    if !r.eat("(") {
        set_array(r, state, bare, [r.cx().dialect_attr(DeviceType::None)]);
        return Ok(());
    }
    let has_bare = r.at("[");
    if has_bare {
        let device_types = r.enclosed("[", "]", |r| r.separated(read_device_type))?;
        set_array(r, state, bare, device_types);
    }
    if !has_bare || r.eat(",") {
        read_values(r, state)?;
    }
    r.expect(")")
}

/// The inverse of [`read_optional_values`].
fn write_optional_values<'a>(
    w: &mut Writer<'a>,
    bare: impl Iterator<Item = DeviceType> + Clone,
    write_values: Option<impl FnOnce(&mut Writer<'a>)>,
) {
    if write_values.is_none() && bare.clone().eq([DeviceType::None]) {
        return;
    }
    w.text("(");
    if bare.clone().next().is_some() {
        w.text("[").list(bare, write_device_type).text(if write_values.is_some() { "], " } else { "]" });
    }
    if let Some(write_values) = write_values {
        write_values(w);
    }
    w.text(")");
}

/// Gives the attribute an empty list unless it is set, as LLVM's reader does for some clauses.
fn default_to_empty(r: &Reader<'_>, state: &mut OpState, name: &str) {
    if state.get_attr(name).is_none() {
        set_array(r, state, name, []);
    }
}

/// Reads `%a, %b : type, type`, with at least one value.
fn read_some_operands(r: &mut Reader<'_>) -> Result<clauses::Values> {
    if r.peek() == b'%' { r.typed_operands() } else { Err(r.expected("a value, as in `%name`")) }
}
