//! `canonicalize`: simplifies `acc` ops, folds the integer arithmetic that decides them, and erases dead code.
//!
//! It makes one sweep, in which each op sees its operands already simplified, instead of rewriting until nothing
//! changes.

mod branches;
mod constants;
mod directives;
mod fold;

use accolade_ir_core::{Builder, Module, Op, OpId, Point};

use super::effects::erase_if_dead;
use crate::util::edit::postorder;
use crate::{Failed, Options, Pass, PassContext, PassInfo, PipelineError, Task};

const UNUSED: &str = "accepted for mlir-opt's sake; changes nothing";

pub(crate) const PASS: PassInfo =
    PassInfo::new("canonicalize", "Simplify acc ops, fold integer constants and erase dead code", create).with_options(
        &[
            ("region-simplify", "`disabled` keeps the blocks that cannot be reached (default: normal)"),
            ("top-down", UNUSED),
            ("max-iterations", UNUSED),
            ("max-num-rewrites", UNUSED),
            ("test-convergence", UNUSED),
        ],
    );

fn create(options: &Options<'_>) -> Result<Box<dyn Pass>, PipelineError> {
    let erases_blocks = match options.value::<String>("region-simplify")?.as_deref() {
        None | Some("normal" | "aggressive") => true,
        Some("disabled") => false,
        Some(_) => return Err(PipelineError::new("`region-simplify` must be `disabled`, `normal` or `aggressive`")),
    };
    Ok(Box::new(Canonicalize { erases_blocks }))
}

struct Canonicalize {
    erases_blocks: bool,
}

impl Pass for Canonicalize {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let edit = |task: &mut Task<'_>| {
            task.list(task.roots().map(Op::id)).into_iter().for_each(|root| self.simplify(task, root));
            Ok(())
        };
        context.edit_units(module, |unit| unit.op_count() > 1, edit).map(drop)
    }
}

impl Canonicalize {
    fn simplify(&self, task: &mut Task<'_>, root: OpId) {
        let (cx, unit) = (task.cx, &mut *task.unit);
        if !unit.contains(root) {
            return;
        }
        constants::gather(unit, root, task.scratch);
        for op in postorder(unit.op(root)) {
            if unit.contains(op) {
                if self.erases_blocks {
                    branches::erase_unreachable_blocks(unit, op);
                }
                let b = &mut Builder::new(cx, unit, Point::Before(op));
                _ = fold::fold(b, op) || branches::decide(b, op) || directives::simplify(b, op);
            }
        }
        if unit.contains(root) {
            constants::gather(unit, root, task.scratch);
            erase_if_dead(unit, unit.op(root).walk().map(Op::id).collect());
        }
    }
}
