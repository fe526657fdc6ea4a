//! What `acc-pipeline` leaves to the user of the library.

use accolade_dialects::acc::OpenAccSupport;
use accolade_ir_core::{Module, Source, Unit, ValueId};
use accolade_passes::{Catalog, InstallSupport, Pipeline};

const TEXT: &str = r#"
acc.private.recipe @by_hand : !fir.ref<i32> init {
^bb0(%original: !fir.ref<i32>):
  %0 = fir.alloca i32 {bindc_name = "made_by_hand"}
  acc.yield %0 : !fir.ref<i32>
}
func.func @f(%v: i32) {
  %t = fir.alloca i32 {bindc_name = "t"}
  %u = fir.alloca i32 {bindc_name = "u"}
  %a = memref.alloca() : memref<4xi32>
  %0 = acc.private varPtr(%t : !fir.ref<i32>) recipe(@by_hand) -> !fir.ref<i32>
  %1 = acc.create varPtr(%a : memref<4xi32>) -> memref<4xi32>
  acc.parallel dataOperands(%1 : memref<4xi32>) private(%0 : !fir.ref<i32>) {
    fir.store %v to %t : !fir.ref<i32>
    fir.store %v to %u : !fir.ref<i32>
    "test.use"(%a) : (memref<4xi32>) -> ()
    acc.yield
  }
  acc.delete accPtr(%1 : memref<4xi32>) {dataClause = #acc<data_clause acc_create>}
  return
}"#;

fn run_after(mut pipeline: Pipeline) -> String {
    let mut module = Module::read(&accolade_dialects::registry(), Source::new("text", TEXT)).unwrap();
    pipeline.push_named(&Catalog::standard(), "acc-pipeline", "").unwrap();
    assert_eq!(pipeline.run(&mut module), Ok(Vec::new()));
    module.to_string()
}

#[test]
fn an_installed_support_analysis_stays() {
    struct Own;
    impl OpenAccSupport for Own {
        fn variable_name(&self, _: &Unit, _: ValueId) -> String {
            "own".into()
        }
    }
    let mut pipeline = Pipeline::new();
    pipeline.push("own-support", InstallSupport::new(Own));
    assert!(run_after(pipeline).contains(r#"{implicit = true, name = "own"}"#));
    assert!(run_after(Pipeline::new()).contains(r#"{implicit = true, name = "u"}"#));
}

#[test]
fn a_recipe_that_is_not_flangs_stays() {
    let text = run_after(Pipeline::new());
    assert!(text.contains("made_by_hand") && text.contains("recipe(@by_hand)"), "{text}");
}

#[test]
fn only_a_variable_with_no_clause_gets_one() {
    assert_eq!(run_after(Pipeline::new()).matches("implicit = true").count(), 1);
}
