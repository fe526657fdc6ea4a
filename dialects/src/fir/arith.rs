//! The little that FIR needs of `arith`.

use accolade_ir_core::schema::AttrKind;
use accolade_ir_core::{Attr, Builder, Context, OpState, Reader, Result, Type, ValueId, Writer, keyword_enum};

pub(super) fn index(b: &mut Builder<'_>, value: i64) -> ValueId {
    let kind = b.cx().registry().op("arith.constant").expect("arith is registered");
    let value = b.cx().int_attr(value, Type::INDEX);
    b.value(OpState::new(kind).attr("value", value).result(Type::INDEX))
}

/// `#arith.fastmath<...>`.
pub struct FastMath;

impl AttrKind for FastMath {
    type Value<'a> = Attr;
    const DESCRIPTION: &'static str = "fast-math flags";
    fn get(_: &Context, attr: Attr) -> Option<Attr> {
        Some(attr)
    }
    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        r.cx().parse_attr(&format!("#arith.fastmath{}", String::from_utf8_lossy(&r.bracketed_text()?)))
    }
    fn write(w: &mut Writer<'_>, attr: Attr) {
        w.text(w.cx().spell_attr(attr).trim_start_matches("#arith.fastmath"));
    }
}

keyword_enum! {
    pub(super) enum FloatPredicate { Oeq "oeq" = 1, Une "une" = 13 }
}
