//! What the benchmarks share. Each uses a part of it.
#![allow(dead_code)]

pub(crate) mod fortran;
pub(crate) mod measure;

/// The passes that `fir-opt` has too.
pub(crate) const IMPLICIT_DATA: &str =
    "builtin.module(acc-initialize-fir-analyses,acc-implicit-data,func.func(openacc-legalize-data-values))";
