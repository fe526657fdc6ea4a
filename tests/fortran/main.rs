//! Builds and runs Fortran programs.

mod cuda;
mod directives;
mod driver;
mod drop_in;
mod externals;
mod generated;
mod gpu_link;
mod kernels;
mod programs;
mod project;
mod queues;
mod runtime;
mod standin;

use std::process::ExitCode;

use accolade_test_support::{Trial, needing, run_all};

/// A test that needs flang and `tools`, and fails by panicking.
fn trial(tools: &[&str], name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    needing(&[&["flang-22"], tools].concat(), name, || {
        test();
        Ok(())
    })
}

/// Trials for the named functions of a module.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$($crate::trial(&[], stringify!($test), $test)),*]
    };
}
use trials;

fn main() -> ExitCode {
    run_all(
        [
            generated::trials(),
            kernels::trials(),
            programs::trials(),
            directives::trials(),
            externals::trials(),
            driver::trials(),
            drop_in::trials(),
            gpu_link::trials(),
            queues::trials(),
            cuda::trials(),
            standin::trials(),
            runtime::trials(),
        ]
        .into_iter()
        .flatten()
        .collect(),
    )
}
