//! Reading Fortran source.

pub(crate) mod outline;
