//! Random OpenACC programs, an independent model that runs them, and the properties that the passes must keep.
//!
//! A [`Program`] comes from proptest or from any bytes, so that the same [`properties`] serve `cargo test` and a
//! fuzzer:
//!
//! ```
//! use accolade_generator::{Program, properties};
//!
//! let bytes = b"any bytes at all stand for a program, and longer inputs for longer programs";
//! properties::check_all(&Program::from_bytes(bytes), &properties::pipeline(bytes)).unwrap();
//! ```

mod clause;
mod emit;
mod flavor;
pub mod fortran;
mod memory;
pub mod model;
mod mutate;
mod program;
pub mod properties;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

pub use flavor::Flavor;
pub use memory::Cell;
pub use mutate::mutants;
pub use program::Program;

/// A runner of `cases` cases from a fixed seed. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override both.
pub fn runner(cases: u32) -> TestRunner {
    let config = Config::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { config.cases } else { cases };
    let rng_seed = if config.rng_seed == RngSeed::Random { RngSeed::Fixed(0xacc) } else { config.rng_seed };
    TestRunner::new(Config { cases, rng_seed, failure_persistence: None, max_shrink_iters: 2000, ..config })
}

/// Tries `property` on `cases` inputs.
///
/// # Errors
/// The smallest input that it found to fail, and why.
pub fn search<S: Strategy>(
    cases: u32,
    inputs: S,
    property: impl Fn(&S::Value) -> properties::Verdict,
) -> Result<(), TestError<S::Value>> {
    runner(cases).run(&inputs, |input| property(&input).map_err(TestCaseError::fail))
}
