//! The properties can fail: each of three broken passes is caught by the model, and shrunk to a small program.

use accolade_dialects::acc::{Compute, DataEntry, DataExit, Release};
use accolade_generator::{Flavor, Program, properties, search};
use accolade_ir_core::{Builder, Context, Module, OpState, Point, Unit};
use accolade_passes::{Catalog, Failed, Pass, PassContext, PassInfo};
use proptest::test_runner::TestError;

struct Broken(fn(&Context, &mut Unit));

impl Pass for Broken {
    fn run(&self, module: &mut Module, _: &mut PassContext) -> Result<(), Failed> {
        let cx = module.cx().clone();
        module.units_mut().iter_mut().for_each(|unit| self.0(&cx, unit));
        Ok(())
    }
}

/// Leaves out the `delete` that comes just before a return.
fn forget_last_exit(_: &Context, unit: &mut Unit) {
    for exit in unit.find_all::<Release>() {
        if unit.op(exit).next().is_some_and(|next| next.name().ends_with(".return")) {
            unit.erase(exit);
        }
    }
}

/// Turns `copyin` into `create`. Entries and exits still pair, so only the values tell.
fn skip_transfers(cx: &Context, unit: &mut Unit) {
    for id in unit.find_all::<DataEntry>() {
        let entry: DataEntry<'_> = unit.op(id).cast().unwrap();
        if entry.kind() == DataEntry::COPYIN && entry.exits().any(|exit| exit.kind() == DataExit::COPYOUT) {
            let (clause, exits) = (cx.parse_attr("#acc<data_clause acc_copyout>").unwrap(), entry.exits());
            let exits: Vec<_> = exits.map(|exit| exit.id()).collect();
            let create = OpState::new(DataEntry::CREATE)
                .operand("var", entry.var())
                .operands("bounds", entry.bounds().to_vec())
                .attr("varType", entry.attr("varType"))
                .attr("dataClause", clause)
                .result(entry.ty(entry.var()));
            let create = Builder::new(cx, unit, Point::Before(id)).value(create);
            unit.replace_op(id, &[create]);
            exits.into_iter().for_each(|exit| unit.set_attr(exit, "dataClause", clause));
        }
    }
}

/// Uses the device's address in place of the host's in the rest of the block, not only inside a compute construct.
fn leak_device_addresses(_: &Context, unit: &mut Unit) {
    for id in unit.find_all::<DataEntry>() {
        let entry: DataEntry<'_> = unit.op(id).cast().unwrap();
        let (var, acc_var, block) = (entry.var(), entry.acc_var(), entry.block());
        if unit.users(acc_var).any(|user| Compute::of(user).is_some()) {
            unit.replace_uses_if(var, acc_var, |user| {
                user.name().ends_with(".call") && user.block() == block && user.unit().is_before(id, user.id())
            });
        }
    }
}

fn assert_caught(pass: PassInfo, complaint: &str, most_statements: usize) {
    let mut catalog = Catalog::standard();
    catalog.add_pass(pass);
    let outcome = search(256, Program::strategy(Flavor::ALL), |program| {
        properties::keeps_behaviour(program, &catalog, &["broken"])
    });
    let Err(TestError::Fail(reason, program)) = outcome else { panic!("the broken pass was not caught") };
    assert!(reason.message().starts_with("after broken") && reason.message().contains(complaint), "{reason}");
    assert!(program.size() <= most_statements, "{} statements are left: {program:?}", program.size());
}

#[test]
fn a_forgotten_exit_leaves_a_count_above_zero() {
    assert_caught(PassInfo::new("broken", "", |_| Ok(Box::new(Broken(forget_last_exit)))), "is not zero at the end", 3);
}

#[test]
fn a_skipped_transfer_changes_what_the_host_sees() {
    assert_caught(
        PassInfo::new("broken", "", |_| Ok(Box::new(Broken(skip_transfers)))),
        "the host sees other values",
        3,
    );
}

#[test]
fn a_device_address_on_the_host_is_a_fault() {
    assert_caught(PassInfo::new("broken", "", |_| Ok(Box::new(Broken(leak_device_addresses)))), "device address", 3);
}
