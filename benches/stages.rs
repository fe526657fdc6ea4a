//! Reading, verifying, each pass and writing, in ops and bytes per second.

mod common;

use std::sync::Arc;

use accolade_ir_core::{Module, Source, Unit, WriteOptions};
use accolade_passes::{Catalog, Pipeline};
use common::fortran::{derived_types, hlfir, kernels};
use criterion::{BatchSize, BenchmarkGroup, Criterion, Throughput, measurement::WallTime};

/// As in the executable.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let registry = accolade_dialects::registry();
    for (name, fortran) in [("kernels", kernels(160, 3, 0)), ("types", derived_types(8))] {
        let text: Arc<[u8]> = hlfir(&fortran).into_bytes().into();
        let source = Source::new(name, text.clone());
        let module = Module::read(&registry, source.clone()).expect("flang's IR is valid");
        let ops = module.units().iter().map(Unit::op_count).sum::<usize>();

        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::ElementsAndBytes { elements: ops as u64, bytes: text.len() as u64 });
        group.bench_function("read", |b| b.iter_with_large_drop(|| Module::read_unverified(&registry, source.clone())));
        group.bench_function("verify", |b| b.iter(|| module.verify()));
        group.bench_function("write", |b| b.iter(|| module.write(&WriteOptions::default(), &mut std::io::sink())));
        if name == "kernels" {
            each_pass(&mut group, &module);
        }
    }
    criterion.final_summary();
}

/// Includes verifying what the pass changed. A pass that needs an earlier one, and so refuses this input, is left out.
fn each_pass(group: &mut BenchmarkGroup<'_, WallTime>, module: &Module) {
    let catalog = Catalog::standard();
    let names = catalog.passes().iter().map(|pass| pass.name).chain(catalog.pipelines().iter().map(|named| named.name));
    for name in names {
        let pipeline = Pipeline::parse(&catalog, &format!("acc-initialize-fir-analyses,{name}"));
        if let Some(pipeline) = pipeline.ok().filter(|pipeline| pipeline.run(&mut module.clone()).is_ok()) {
            group.bench_function(name, |b| {
                b.iter_batched_ref(|| module.clone(), |copy| pipeline.run(copy), BatchSize::LargeInput)
            });
        }
    }
}
