//! A dialect of one's own that takes part in Accolade's OpenACC passes, through the public API alone.

mod dialect;
mod openacc;

use std::error::Error;

use accolade_dialects::acc::PointerLikeType;
use accolade_ir_core::{Diagnostic, Module, Source};
use accolade_passes::{Catalog, InstallSupport, Pipeline};

const PROGRAM: &str = r#"
func.func @main() {
  %rate = toy.new "rate" : !toy.cell<f64>
  %pair = toy.new "pair" : !toy.cell<tuple<f64, f64>>
  acc.parallel {
    %0 = toy.get %rate : !toy.cell<f64> -> f64
    %1 = toy.get %pair : !toy.cell<tuple<f64, f64>> -> tuple<f64, f64>
    acc.yield
  }
  return
}"#;

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", add_implicit_clauses(PROGRAM)?);
    Ok(())
}

fn add_implicit_clauses(text: &'static str) -> Result<Module, Box<dyn Error>> {
    let mut registry = accolade_dialects::registry();
    registry.add_dialect(dialect::dialect()).add_implementation::<dyn PointerLikeType>(&openacc::Cells);

    let (catalog, mut pipeline) = (Catalog::standard(), Pipeline::new());
    pipeline.push("install-toy-support", InstallSupport::new(openacc::ToySupport));
    pipeline.push_named(&catalog, "acc-implicit-data", "")?;
    pipeline.push_named(&catalog, "acc-verify-pairing", "")?;

    let first = |mut errors: Vec<Diagnostic>| errors.remove(0);
    let mut module = Module::read(&registry, Source::new("main.toy", text)).map_err(first)?;
    pipeline.run(&mut module).map_err(first)?;
    Ok(module)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_get_clauses_names_and_recipes() {
        let text = add_implicit_clauses(PROGRAM).unwrap().to_string();
        for expected in [
            "acc.firstprivate.recipe @toy.firstprivatization_f64 : !toy.cell<f64> init {",
            "toy.set %arg1, %0 : !toy.cell<f64>, f64",
            "toy.free %arg1 : !toy.cell<f64>",
            r#"recipe(@toy.firstprivatization_f64) -> !toy.cell<f64> {implicit = true, name = "$rate"}"#,
            "acc.copyout accPtr(%3 : !toy.cell<tuple<f64, f64>>) to varPtr(%1 : !toy.cell<tuple<f64, f64>>)",
        ] {
            assert!(text.contains(expected), "`{expected}` is missing from\n{text}");
        }
    }

    #[test]
    fn errors_come_from_the_installed_support() {
        let program = r#"
            %void = toy.new "void" : !toy.cell<none>
            acc.serial {
              toy.free %void : !toy.cell<none>
              acc.yield
            }"#;
        let error = add_implicit_clauses(program).unwrap_err().to_string();
        let expected = "main.toy:3:13: error: toy cannot offload this yet: an implicit data clause for `$void` of type";
        assert!(error.starts_with(expected), "{error}");
    }
}
