//! The properties hold on seeded random programs.

use std::fmt::Debug;

use accolade_generator::properties::{self, PASSES, Verdict};
use accolade_generator::{Flavor, Program, runner, search};
use accolade_passes::Catalog;
use proptest::prelude::*;
use proptest::strategy::ValueTree;

fn programs() -> impl Strategy<Value = Program> {
    Program::strategy(Flavor::ALL)
}

fn pipelines() -> impl Strategy<Value = Vec<&'static str>> {
    prop::collection::vec(prop::sample::select(PASSES), 1..6)
}

fn holds<T: Debug>(cases: u32, inputs: impl Strategy<Value = T>, property: impl Fn(&T) -> Verdict) {
    search(cases, inputs, property).unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn programs_survive_writing_and_reading() {
    holds(48, programs(), properties::survives_text);
}

#[test]
fn the_standard_pipeline_keeps_counts_and_host_values() {
    holds(64, programs(), |program| properties::keeps_behaviour(program, &Catalog::standard(), &["acc-pipeline"]));
}

#[test]
fn any_pipeline_keeps_counts_and_host_values() {
    holds(96, (programs(), pipelines()), |(program, passes)| {
        properties::keeps_behaviour(program, &Catalog::standard(), passes)
    });
}

#[test]
fn a_dropped_doubled_or_altered_exit_is_refused() {
    holds(48, (programs(), 0..1000_usize), |(program, choice)| properties::catches_mutants(program, *choice, 8));
}

#[test]
fn lowering_declare_completes_a_program_once() {
    holds(64, programs(), properties::lowers_declare);
}

#[test]
fn every_lowering_leaves_a_valid_module_without_directives() {
    let inputs = (Program::strategy(&[Flavor::Fir]), prop::sample::select(&properties::LOWERINGS[..]));
    holds(96, inputs, |(program, pipeline)| properties::lowers_whole(program, pipeline));
}

#[test]
fn output_is_the_same_on_any_number_of_threads() {
    holds(24, (programs(), pipelines()), |(program, passes)| properties::ignores_thread_count(program, passes));
}

#[test]
fn the_generator_reaches_every_construct() {
    let mut runner = runner(0);
    let text: String = (0..64).map(|_| programs().new_tree(&mut runner).unwrap().current().text()).collect();
    let constructs = "acc.data acc.parallel acc.kernels acc.serial acc.enter_data acc.exit_data finalize acc.update_host \
        acc.update_device acc.global_ctor acc.global_dtor token( bounds(%section) acc_copy> acc_copyin> acc_copyout> \
        acc_create> acc_present> acc_no_create> acc_deviceptr> acc_declare_link> acc_declare_device_resident> zero> \
        readonly> always> alwaysin> alwaysout> capture> cf.cond_br fir.if scf.if cir.if fir.do_loop scf.for cir.scope";
    let missing: Vec<_> = constructs.split_whitespace().filter(|construct| !text.contains(construct)).collect();
    assert_eq!(missing, [""; 0]);
}
