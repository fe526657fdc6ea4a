//! Following addresses back to their variables.

use std::fmt::Write;

use accolade_dialects::acc::OpenAccSupport;
use accolade_dialects::fir::{self, FortranSupport, Place, StepKind};
use accolade_dialects::registry;
use accolade_ir_core::{Module, Op, Source, Unit, ValueId};

/// Calls `test` with the address of the last `fir.store` in `text`.
fn with_stored_address(text: &str, test: impl FnOnce(&Unit, ValueId)) {
    let module = Module::read(&registry(), Source::new("places.mlir", text.to_owned())).unwrap();
    let store = module.ops().flat_map(Op::walk).filter_map(Op::cast::<fir::Store>).last().unwrap();
    test(store.unit(), store.address());
}

#[test]
fn a_place_leads_through_clauses_components_and_descriptors() {
    let text = r#"
        !cells = !fir.box<!fir.heap<!fir.array<?xf32>>>
        !grid = !fir.ref<!fir.type<grid{cells:!cells}>>
        func.func @f(%dummy: !grid, %x: f32) {
          %g:2 = hlfir.declare %dummy {uniq_name = "_QFfEg"} : (!grid) -> (!grid, !grid)
          %device = acc.present varPtr(%g#0 : !grid) -> !grid {name = "g"}
          %cells = hlfir.designate %device{"cells"} {fortran_attrs = #fir.var_attrs<allocatable>} : (!grid) -> !fir.ref<!cells>
          %data = fir.load %cells : !fir.ref<!cells>
          %two = arith.constant 2 : index
          %element = hlfir.designate %data (%two) : (!cells, index) -> !fir.ref<f32>
          %same = fir.convert %element : (!fir.ref<f32>) -> !fir.ptr<f32>
          fir.store %x to %same : !fir.ptr<f32>
          return
        }"#;
    with_stored_address(text, |unit, address| {
        use StepKind::{Clause, Declare, Designate, Follow};
        let place = Place::of(unit, address);
        let kinds: Vec<_> = place.steps.iter().map(|step| step.kind).collect();
        assert!(matches!(kinds[..], [Declare(_), Clause(_), Designate(_), Follow(_), Designate(_)]));
        assert!(place.origin().is_none() && place.components().eq(["cells"]));
        assert_eq!(FortranSupport.variable_name(unit, address), "g%cells(2)");
    });
}

#[test]
fn any_number_of_casts_is_seen_through() {
    const CASTS: usize = 3000;
    let types = ["!fir.ref<f32>", "!fir.ref<!fir.array<1xf32>>", "!fir.ref<i32>"];
    let mut text = "func.func @f(%x: f32) {\n%0 = fir.alloca f32 {bindc_name = \"a\"}\n".to_owned();
    for from in 0..CASTS {
        _ = writeln!(text, "%{} = fir.convert %{from} : ({}) -> {}", from + 1, types[from % 3], types[(from + 1) % 3]);
    }
    with_stored_address(&format!("{text}fir.store %x to %{CASTS} : !fir.ref<f32>\nreturn\n}}"), |unit, address| {
        let place = Place::of(unit, address);
        assert!(place.is_allocated_here() && place.steps.len() == 2);
        assert_eq!(fir::unconverted(unit, address), place.root);
        assert_eq!(FortranSupport.variable_name(unit, address), "a");
    });
}

#[test]
fn a_circle_of_definitions_ends() {
    let text = "func.func @f(%x: f32) {
          return
        ^dead:
          %a = fir.convert %b : (!fir.ref<i32>) -> !fir.ref<f32>
          %b = fir.convert %a : (!fir.ref<f32>) -> !fir.ref<i32>
          fir.store %x to %a : !fir.ref<f32>
          return
        }";
    with_stored_address(text, |unit, address| assert_eq!(Place::of(unit, address).root, address));
}
