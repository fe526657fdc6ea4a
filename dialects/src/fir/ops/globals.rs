//! Global variables and the descriptions of derived types.

use accolade_ir_core::schema::{
    self, Array, Custom, DenseArray, Effect, Flag, One, Optional, Required, Str, SymbolName, SymbolRef, Traits,
};
use accolade_ir_core::{Attr, Op, OpState, Reader, Result, Symbols, Type, Writer, ops};

use crate::fir::attrs::Word;
use crate::fir::{self, constraints::ADDRESS_OR_FUNCTION};

type BareWord = Word<false>;
type QuotedWord = Word<true>;

ops! {
    /// A variable that lives as long as the program. With neither an initial value nor a body, it is defined elsewhere.
    Global = "fir.global" {
        attrs {
            sym_name: Required<Str>, symref: Required<SymbolRef>, value_type "type": Required<Type>,
            initial_value "initVal": Optional<Attr>, is_constant "constant": Flag, is_target "target": Flag,
            linkage "linkName": Optional<BareWord>, data_attr: Optional<Attr>, alignment: Optional<i64>,
        }
        regions { body: One }
        .traits(Traits::ISOLATED.union(Traits::SYMBOL).union(Traits::SINGLE_BLOCK))
        .interfaces(&[&schema::Global {
            is_constant: |op| Global(op).is_constant(),
            is_definition: |op| {
                Global(op).is_initialized() && !matches!(Global(op).linkage(), Some("linkonce" | "linkonce_odr"))
            },
        }])
        .format("{ $linkName} %name{($initVal)}%attrs{ constant$constant}{ target$target} : $type{ $body}")
        .customs(&[Custom::new("name", read_name, write_name).spells(&["sym_name", "symref"])])
    }
    /// Ends the body of a global with its initial value.
    HasValue = "fir.has_value" {
        operands { value: One }
        .traits(Traits::TERMINATOR.union(Traits::RETURN_LIKE))
        .parents(&["fir.global"])
        .format(" $value%attrs : %type(value)")
    }
    /// The value of a length parameter of a global.
    GlobalLen = "fir.global_len" {
        attrs { parameter "lenparam": Required<QuotedWord>, value "intval": Required<Attr> }
        .format(" $lenparam, $intval")
    }
    /// The address of a global, or a function as a value.
    AddressOf = "fir.address_of" {
        results { address: One = ADDRESS_OR_FUNCTION }
        attrs { symbol: Required<SymbolRef> }
        .traits(Traits::PURE)
        .interfaces(&[&schema::AddressOf { symbol: |op| AddressOf(op).symbol() }])
        .format("($symbol)%attrs : %type(address)")
    }
    /// A `use` statement, for debug information.
    UseStmt = "fir.use_stmt" {
        attrs { module_name: Required<Str>, only_symbols: Optional<Array>, renames: Optional<Array> }
        .effects(&[(Effect::Write, "")])
        .format(" $module_name{ only_symbols[$only_symbols]}{ renames[$renames]}%attrs")
    }
    /// What a record type does not say about its derived type: its parent, bindings, bounds and initial values.
    TypeInfo = "fir.type_info" {
        attrs {
            sym_name: Required<SymbolName>, record "type": Required<Type>, parent_type: Optional<Type>,
            is_abstract "abstract": Flag, no_init: Flag, no_destroy: Flag, no_final: Flag,
        }
        regions { dispatch_table: One, component_info: One }
        .traits(Traits::ISOLATED.union(Traits::SYMBOL))
        .implicit_terminator("fir.end")
        .format(" $sym_name{ abstract$abstract}{ noinit$no_init}{ nodestroy$no_destroy}{ nofinal$no_final}\
                 { extends $parent_type}%attrs : $type{ dispatch_table $dispatch_table}\
                 { component_info $component_info}")
        .verify(verify_type_info)
    }
    /// A binding of a derived type, and the procedure that it stands for.
    DtEntry = "fir.dt_entry" {
        attrs { method: Required<QuotedWord>, procedure "proc": Required<SymbolRef>, deferred: Flag }
        .parents(&["fir.type_info"])
        .format(" $method, $proc{ deferred$deferred}")
    }
    /// The lower bounds of a component, and the global that holds its initial value.
    DtComponent = "fir.dt_component" {
        attrs {
            component_name "name": Required<Str>, lower_bounds: Optional<DenseArray<64>>,
            initial_value "init_val": Optional<SymbolRef>,
        }
        .parents(&["fir.type_info"])
        .format(" $name{ lbs $lower_bounds}{ init $init_val}%attrs")
    }
    /// Ends a region of `fir.type_info`.
    End = "fir.end" {
        .traits(Traits::TERMINATOR.union(Traits::PURE))
    }
}

impl Global<'_> {
    /// Whether it has an initial value or a body, and so is more than a declaration.
    pub fn is_initialized(self) -> bool {
        self.initial_value().is_some() || self.unit().entry_block(self.body()).is_some()
    }
}

fn read_name(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let name = r.symbol()?;
    state.set_attr("sym_name", r.cx().string_attr(&name));
    state.set_attr("symref", r.cx().symbol_attr(&name));
    Ok(())
}

fn write_name<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    w.symbol(Global(op).sym_name());
}

fn verify_type_info(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (info, unit) = (TypeInfo(op), op.unit());
    let is_record = |ty| fir::as_record(op.cx(), ty).is_some();
    op.ensure(is_record(info.record()) && info.parent_type().is_none_or(is_record), "describes only record types")?;
    let mut bindings = unit.blocks(info.dispatch_table()).flat_map(|block| unit.ops(block));
    op.ensure(
        bindings.all(|entry| entry.is::<DtEntry>() || entry.is::<End>()),
        "takes only `fir.dt_entry` as a binding",
    )
}
