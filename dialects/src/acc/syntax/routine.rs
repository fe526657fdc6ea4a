//! The clauses of `acc.routine`, whose values are attributes.

use accolade_ir_core::schema::Custom;
use accolade_ir_core::{Attr, Op, OpState, Reader, Result, Writer};

use super::{
    default_to_empty, read_device_type_suffix, read_optional_values, set_array, write_device_type_suffix,
    write_optional_values,
};
use crate::acc::DeviceType;
use crate::acc::layout::{device_types, items};

/// The attribute that holds some values, and the one that holds the device type of each.
type Keyed = (&'static str, &'static str);

const SYMBOLS: Keyed = ("bindIdName", "bindIdNameDeviceType");
const STRINGS: Keyed = ("bindStrName", "bindStrNameDeviceType");
const DIMS: Keyed = ("gangDim", "gangDimDeviceType");

pub(in crate::acc) const BIND: Custom = Custom::new("bind", read_bind, write_bind)
    .present_if(|op| entries(op, SYMBOLS).chain(entries(op, STRINGS)).next().is_some())
    .spells(&[SYMBOLS.0, SYMBOLS.1, STRINGS.0, STRINGS.1]);

pub(in crate::acc) const GANG: Custom = Custom::new("gang", read_gang, write_gang)
    .present_if(|op| has_any(op, "gang") || has_any(op, DIMS.1))
    .spells(&["gang", DIMS.0, DIMS.1]);

macro_rules! level {
    ($($piece:ident = $name:literal),*) => {$(
        pub(in crate::acc) const $piece: Custom = Custom::new(
            $name,
            |r, state| read_optional_values(r, state, $name, |r, _| Err(r.expected("a list of device types"))),
            // LLVM writes the space even if nothing follows.
            |w, op| write_optional_values(w.text(" "), device_types(op, $name), None::<fn(&mut Writer<'_>)>),
        )
        .present_if(|op| has_any(op, $name))
        .spells(&[$name]);
    )*};
}

level!(WORKER = "worker", VECTOR = "vector", SEQ = "seq");

fn has_any(op: Op<'_>, name: &str) -> bool {
    device_types(op, name).next().is_some()
}

fn entries(op: Op<'_>, (values, keys): Keyed) -> impl Iterator<Item = (Attr, DeviceType)> {
    items::<Attr>(op, values).zip(device_types(op, keys))
}

fn set_entries(r: &Reader<'_>, state: &mut OpState, (values, keys): Keyed, entries: &[(Attr, Attr)]) {
    set_array(r, state, values, entries.iter().map(|entry| entry.0));
    set_array(r, state, keys, entries.iter().map(|entry| entry.1));
}

fn read_entry(r: &mut Reader<'_>) -> Result<(Attr, Attr)> {
    Ok((r.attr()?, read_device_type_suffix(r)?))
}

fn read_bind(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let names = r.separated(read_entry)?;
    let (symbols, strings): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|&(name, _)| r.cx().as_symbol(name).is_some());
    set_entries(r, state, SYMBOLS, &symbols);
    set_entries(r, state, STRINGS, &strings);
    Ok(())
}

fn write_bind(w: &mut Writer<'_>, op: Op<'_>) {
    let names = entries(op, SYMBOLS).chain(entries(op, STRINGS));
    w.list(names, |w, (name, device_type)| write_device_type_suffix(w.attr(name), device_type));
}

fn read_gang(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    read_optional_values(r, state, "gang", |r, state| {
        let dims = r.separated(|r| r.expect("dim").and_then(|()| r.expect(":")).and_then(|()| read_entry(r)))?;
        set_entries(r, state, DIMS, &dims);
        default_to_empty(r, state, "gang");
        Ok(())
    })
}

fn write_gang(w: &mut Writer<'_>, op: Op<'_>) {
    let write_dims = |w: &mut Writer<'_>| {
        w.list(entries(op, DIMS), |w, (dim, device_type)| {
            write_device_type_suffix(w.text("dim: ").attr(dim), device_type)
        });
    };
    write_optional_values(w, device_types(op, "gang"), has_any(op, DIMS.1).then_some(write_dims));
}
