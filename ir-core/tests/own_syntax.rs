//! A dialect's hand-written syntax may look at other ops, unless its registry has promised that it does not.

use accolade_ir_core::schema::{Custom, Dialect, One};
use accolade_ir_core::{Module, Op, OpState, Reader, Registry, Result, Source, Writer, ops};

ops! {
    /// Names the op that defines its operand.
    Trace = "toy.trace" {
        operands { value: One }
        .format("%origin")
        .customs(&[Custom::new("origin", read_origin, write_origin)])
    }
}

fn read_origin(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    state.add_operands("value", [r.operand()?]);
    r.string().map(drop)
}

fn write_origin(w: &mut Writer<'_>, op: Op<'_>) {
    let value = Trace(op).value();
    w.text(" ").value(value).text(" ").string(op.unit().defining_op(value).map_or("", Op::name));
}

const TEXT: &str = r#"module {
  "a.holder"() ({
    %0 = "a.first"() : () -> i8
    %1 = "a.second"() : () -> i8
    toy.trace %0 "a.first"
    toy.trace %1 "a.second"
  }) : () -> ()
}

"#;

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.add_dialect(Dialect::new("toy").ops(OPS));
    registry
}

fn written(registry: &Registry) -> String {
    Module::read(registry, Source::new("in.mlir", TEXT)).unwrap().to_string()
}

#[test]
fn hand_written_syntax_runs_for_every_op() {
    assert_eq!(written(&registry()), TEXT);
}

#[test]
#[cfg(debug_assertions)]
#[should_panic = "looks at more than its parts"]
fn a_broken_promise_is_caught() {
    let mut registry = registry();
    registry.vouch_for_syntax();
    written(&registry);
}
