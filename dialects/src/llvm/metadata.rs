//! Hints for the optimiser: loop annotations, and what accesses may alias.

use accolade_ir_core::schema::{AttrKind, Str};
use accolade_ir_core::{Attr, Context, Reader, Result, Type, Writer};

use crate::common::parameters::{Parameter, templates};

const fn any(name: &'static str) -> Parameter {
    Parameter::new::<Attr>(name)
}

/// The annotation for a loop that a transformation leaves behind.
const fn followup(name: &'static str) -> Parameter {
    any(name).read_by(|r| LOOP.read_short(r))
}

templates! {
    "llvm";
    LOOP = "loop_annotation", alias: true, [
        any("disableNonforced"),
        any("vectorize").read_by(|r| VECTORIZE.read_short(r)),
        any("interleave").read_by(|r| INTERLEAVE.read_short(r)),
        any("unroll").read_by(|r| UNROLL.read_short(r)),
        any("unrollAndJam").read_by(|r| UNROLL_AND_JAM.read_short(r)),
        any("licm").read_by(|r| LICM.read_short(r)),
        any("distribute").read_by(|r| DISTRIBUTE.read_short(r)),
        any("pipeline").read_by(|r| PIPELINE.read_short(r)),
        any("peeled").read_by(|r| PEELED.read_short(r)),
        any("unswitch").read_by(|r| UNSWITCH.read_short(r)),
        any("mustProgress"),
        any("isVectorized"),
        any("startLoc"),
        any("endLoc"),
        any("parallelAccesses").read_by(read_access_groups).written_by(write_items),
    ];
    VECTORIZE = "loop_vectorize", alias: true, [
        any("disable"),
        any("predicateEnable"),
        any("scalableEnable"),
        any("width"),
        followup("followupVectorized"),
        followup("followupEpilogue"),
        followup("followupAll"),
    ];
    INTERLEAVE = "loop_interleave", alias: true, [any("count").required()];
    UNROLL = "loop_unroll", alias: true, [
        any("disable"),
        any("count"),
        any("runtimeDisable"),
        any("full"),
        followup("followupUnrolled"),
        followup("followupRemainder"),
        followup("followupAll"),
    ];
    UNROLL_AND_JAM = "loop_unroll_and_jam", alias: true, [
        any("disable"),
        any("count"),
        followup("followupOuter"),
        followup("followupInner"),
        followup("followupRemainderOuter"),
        followup("followupRemainderInner"),
        followup("followupAll"),
    ];
    LICM = "loop_licm", alias: true, [any("disable"), any("versioningDisable")];
    DISTRIBUTE = "loop_distribute", alias: true, [
        any("disable"),
        followup("followupCoincident"),
        followup("followupSequential"),
        followup("followupFallback"),
        followup("followupAll"),
    ];
    PIPELINE = "loop_pipeline", alias: true, [any("disable"), any("initiationinterval")];
    PEELED = "loop_peeled", alias: true, [any("count")];
    UNSWITCH = "loop_unswitch", alias: true, [any("partialDisable")];
    ACCESS_GROUP = "access_group", alias: true, [any("id").required()];
    SCOPE_DOMAIN = "alias_scope_domain", alias: true, [any("id").required(), any("description")];
    SCOPE = "alias_scope", alias: true, [
        any("id").required(),
        any("domain").read_by(|r| SCOPE_DOMAIN.read_short(r)).required(),
        any("description"),
    ];
    TBAA_ROOT = "tbaa_root", alias: true, [any("id")];
    TBAA_TYPE = "tbaa_type_desc", alias: true, [
        Parameter::new::<Str>("id").required(),
        any("members").read_by(read_members).written_by(write_members).required(),
    ];
    TBAA_TAG = "tbaa_tag", alias: true, [
        any("base_type").read_by(|r| TBAA_TYPE.read_short(r)).required(),
        any("access_type").read_by(|r| TBAA_TYPE.read_short(r)).required(),
        Parameter::new::<i64>("offset").required(),
        any("constant").with_default(0),
    ];
    VSCALE_RANGE = "vscale_range", alias: false, [any("minRange").required(), any("maxRange").required()];
    DEREFERENCEABLE = "dereferenceable", alias: false, [
        Parameter::new::<u64>("bytes").required(),
        any("mayBeNull").with_default(0),
    ];
}

/// Reads groups with commas between them, up to the comma before another parameter.
fn read_access_groups(r: &mut Reader<'_>) -> Result<Attr> {
    let mut groups = vec![ACCESS_GROUP.read_short(r)?];
    loop {
        let start = r.position();
        if !(r.eat(",") && matches!(r.peek(), b'#' | b'<')) {
            r.rewind(start);
            return Ok(r.cx().array_attr(groups));
        }
        groups.push(ACCESS_GROUP.read_short(r)?);
    }
}

fn items(cx: &Context, array: Attr) -> impl Iterator<Item = Attr> {
    cx.as_array(array).unwrap_or_default().iter().copied()
}

fn write_items(w: &mut Writer<'_>, array: Attr) {
    w.list(items(w.cx(), array), Writer::element_attr);
}

/// `{<#node, offset>, ...}`, as an array of pairs.
fn read_members(r: &mut Reader<'_>) -> Result<Attr> {
    let member = |r: &mut Reader<'_>| {
        let pair = [r.enclosed("<", ",", Reader::attr)?, r.attr_of_type(Type::I64)?];
        r.expect(">").map(|()| r.cx().array_attr(pair))
    };
    Ok(r.cx().array_attr(r.list("{", "}", member)?))
}

fn write_members(w: &mut Writer<'_>, members: Attr) {
    let members = items(w.cx(), members);
    w.text("{").list(members, |w, pair| {
        write_items(w.text("<"), pair);
        w.text(">")
    });
    w.text("}");
}

/// `#llvm.dereferenceable<bytes = 8>`.
pub struct Dereferenceable;

impl AttrKind for Dereferenceable {
    type Value<'a> = Attr;
    const DESCRIPTION: &'static str = "an `#llvm.dereferenceable`";

    fn get(cx: &Context, attr: Attr) -> Option<Attr> {
        DEREFERENCEABLE.values(cx, attr).map(|_| attr)
    }

    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        DEREFERENCEABLE.read(r)
    }

    fn write(w: &mut Writer<'_>, attr: Attr) {
        DEREFERENCEABLE.write_values(w, DEREFERENCEABLE.values(w.cx(), attr).unwrap_or_default());
    }
}
