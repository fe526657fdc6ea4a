//! Reading and writing elements.

use accolade_ir_core::schema::{Custom, Effect, INDEX, IntEnum, Many, One, Optional, Required};
use accolade_ir_core::{Op, OpState, Reader, Result, Symbols, Traits, Type, ValueId, Writer, keyword_enum, ops};

use super::{Buffer, MEMREF, RANKED, verify_alignment};
use crate::common::shapes::shapes_agree;
use crate::common::{YIELDS, group_type, types_of, verify_arguments};

const UPDATES: &[(Effect, &str)] = &[(Effect::Read, "memref"), (Effect::Write, "memref")];

keyword_enum! {
    /// How an atomic update combines the old value with the new.
    #[non_exhaustive]
    pub enum RmwKind {
        AddF "addf", AddI "addi", AndI "andi", Assign "assign", MaximumF "maximumf", MaxNumF "maxnumf", MaxS "maxs",
        MaxU "maxu", MinimumF "minimumf", MinNumF "minnumf", MinS "mins", MinU "minu", MulF "mulf", MulI "muli",
        OrI "ori", XorI "xori",
    }
}

ops! {
    /// Reads one element.
    Load = "memref.load" {
        operands { memref: One = RANKED, indices: Many = INDEX }
        results { value: One }
        attrs { nontemporal: Optional<bool> = "false", alignment: Optional<i64> }
        .effects(&[(Effect::Read, "memref")])
        .format(" $memref[$indices]%attrs : %type(memref)")
        .infer(infer_element)
        .verify(|op, _| verify_access(op, op.result()))
    }

    /// Writes one element.
    Store = "memref.store" {
        operands { value: One, memref: One = RANKED, indices: Many = INDEX }
        attrs { nontemporal: Optional<bool> = "false", alignment: Optional<i64> }
        .effects(&[(Effect::Write, "memref")])
        .format(" $value, $memref[$indices]%attrs : %type(memref)")
        .verify(|op, _| verify_access(op, Store(op).value()))
    }

    /// Copies all elements to a buffer of the same shape.
    Copy = "memref.copy" {
        operands { source: One = MEMREF, target: One = MEMREF }
        .effects(&[(Effect::Read, "source"), (Effect::Write, "target")])
        .format(" $source, $target%attrs : %type(source) to %type(target)")
        .verify(verify_copy)
    }

    /// Updates one element atomically, and yields its old value.
    AtomicRmw = "memref.atomic_rmw" {
        operands { value: One, memref: One = RANKED, indices: Many = INDEX }
        results { old: One }
        attrs { combiner "kind": Required<IntEnum<RmwKind, 64>> }
        .effects(UPDATES)
        .format(" $kind $value, $memref[$indices]%attrs : (%type(value), %type(memref)) -> %type(old)")
        .verify(verify_atomic)
    }

    /// Updates one element atomically, to what a region makes of its old value.
    GenericAtomicRmw = "memref.generic_atomic_rmw" {
        operands { memref: One = RANKED, indices: Many = INDEX }
        results { value: One }
        regions { body: One }
        .traits(Traits::SINGLE_BLOCK)
        .effects(UPDATES)
        .format(" $memref[$indices] : %type(memref) $body%attrs")
        .infer(infer_element)
        .verify(verify_generic_atomic)
    }

    /// Ends the region of a [`GenericAtomicRmw`] with the new value.
    AtomicYield = "memref.atomic_yield" {
        operands { value: One }
        .traits(YIELDS)
        .parents(&["memref.generic_atomic_rmw"])
        .format(" $value%attrs : %type(value)")
        .verify(verify_atomic_yield)
    }

    /// Asks for an element to be brought into a cache.
    Prefetch = "memref.prefetch" {
        operands { memref: One = RANKED, indices: Many = INDEX }
        attrs {
            is_write "isWrite": Required<bool> = "false",
            locality "localityHint": Required<i32>,
            is_data "isDataCache": Required<bool> = "false",
        }
        .format(" $memref[$indices], %purpose, locality<$localityHint>, %cache%attrs : %type(memref)")
        .customs(&[
            Custom::new("purpose", |r, state| read_choice(r, state, "isWrite", ["read", "write"]), |w, op| {
                w.text(if Prefetch(op).is_write() { "write" } else { "read" });
            })
            .spells(&["isWrite"]),
            Custom::new("cache", |r, state| read_choice(r, state, "isDataCache", ["instr", "data"]), |w, op| {
                w.text(if Prefetch(op).is_data() { "data" } else { "instr" });
            })
            .spells(&["isDataCache"]),
        ])
        .verify(verify_prefetch)
    }

    /// Starts a transfer. The operands are the source and the target with their indices, the length, a tag with its
    /// indices, and perhaps a stride and the elements in each stride.
    DmaStart = "memref.dma_start" {
        operands { parts: Many }
        .format(" %transfer")
        .customs(&[Custom::new("transfer", read_transfer, write_transfer)])
        .verify(|op, _| op.ensure(Transfer::of(op).is_some(), "needs a source, a target, a length and a tag"))
    }

    /// Waits for the transfer that has a tag.
    DmaWait = "memref.dma_wait" {
        operands { memref: One = RANKED, indices: Many = INDEX, length: One = INDEX }
        .format(" $memref[$indices], $length%attrs : %type(memref)")
        .verify(|op, _| verify_indices(op).map(drop))
    }
}

fn infer_element(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    let element = Buffer::of(r.cx(), group_type(r, state, "memref")?).element;
    state.add_results([element.ok_or_else(|| r.error("expected a memref type"))?]);
    Ok(())
}

fn verify_indices(op: Op<'_>) -> Result<Buffer<'_>> {
    let (buffer, given) = (Buffer::at(op, op.operand_group("memref")[0]), op.operand_group("indices").len());
    op.ensure(given == buffer.rank(), format_args!("has {given} indices for a memref of rank {}", buffer.rank()))?;
    Ok(buffer)
}

fn verify_access(op: Op<'_>, value: ValueId) -> Result<()> {
    op.ensure(verify_indices(op)?.element == Some(op.ty(value)), "needs a value of the memref's element type")?;
    verify_alignment(op)
}

fn verify_copy(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (cx, source, target) = (op.cx(), op.ty(Copy(op).source()), op.ty(Copy(op).target()));
    let agree = cx.shaped_element(source) == cx.shaped_element(target) && shapes_agree(cx, source, target);
    op.ensure(agree, "needs memrefs of one shape and one element type")
}

fn verify_atomic(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let update = AtomicRmw(op);
    [update.value(), update.old()].into_iter().try_for_each(|value| verify_access(op, value))?;
    let (combiner, is_float) = (update.combiner(), op.cx().float_kind(op.ty(update.old())).is_some());
    let fits = combiner == RmwKind::Assign || combiner.keyword().ends_with('f') == is_float;
    op.ensure(fits, format_args!("cannot combine elements of this type by `{}`", combiner.keyword()))
}

fn verify_generic_atomic(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    verify_access(op, op.result())?;
    verify_arguments(op, op.regions()[0], types_of(op, op.results()))
}

fn verify_atomic_yield(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let fits = op.parent().is_some_and(|update| op.ty(update.result()) == op.ty(AtomicYield(op).value()));
    op.ensure(fits, "needs a value of the memref's element type")
}

/// Reads the keyword for `false` or that for `true`.
fn read_choice(r: &mut Reader<'_>, state: &mut OpState, name: &str, [no, yes]: [&str; 2]) -> Result<()> {
    let choice = r.eat(yes);
    state.set_attr(name, choice.into());
    if choice || r.eat(no) { Ok(()) } else { Err(r.expected(format_args!("`{no}` or `{yes}`"))) }
}

fn verify_prefetch(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    verify_indices(op)?;
    op.ensure((0..=3).contains(&Prefetch(op).locality()), "locality must be from 0 to 3")
}

/// The operands of a [`DmaStart`]. Each place is a memref and its indices.
struct Transfer<'a> {
    places: [&'a [ValueId]; 3],
    length: ValueId,
    strides: &'a [ValueId],
}

impl<'a> Transfer<'a> {
    fn of(op: Op<'a>) -> Option<Self> {
        let place = |rest: &mut &'a [ValueId]| rest.split_off(..=Buffer::at(op, *rest.first()?).shape?.len());
        let rest = &mut op.operands();
        let (source, target, length, tag) = (place(rest)?, place(rest)?, *rest.split_off_first()?, place(rest)?);
        let indices = types_of(op, op.operands()).filter(|&ty| ty == Type::INDEX).count();
        let is_valid = indices + 3 == op.operands().len() && matches!(rest.len(), 0 | 2);
        is_valid.then_some(Self { places: [source, target, tag], length, strides: rest })
    }
}

fn read_transfer(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let mut memrefs = Vec::new();
    r.separated(|r| {
        let value = r.operand()?;
        state.add_operands("parts", [value]);
        if r.at("[") {
            memrefs.push(value);
            state.add_operands("parts", r.enclosed("[", "]", Reader::operands)?);
        }
        Ok(())
    })?;
    r.attr_dict(state)?;
    r.expect(":")?;
    r.operand_types(&memrefs)
}

fn write_transfer(w: &mut Writer<'_>, op: Op<'_>) {
    let Some(Transfer { places, length, strides }) = Transfer::of(op) else { return };
    let place = |w: &mut Writer<'_>, place: &[ValueId]| _ = w.value(place[0]).text("[").values(&place[1..]).text("]");
    place(w, places[0]);
    place(w.text(", "), places[1]);
    place(w.text(", ").value(length).text(", "), places[2]);
    strides.iter().fold(&mut *w, |w, &stride| w.text(", ").value(stride));
    w.attr_dict(op, " ", &[]).text(" : ").value_types(&places.map(|place| place[0]));
}
