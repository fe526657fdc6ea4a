//! The MLIR dialects that flang and ClangIR emit: their ops as typed views, their types and their attributes.

#![forbid(unsafe_code)]

pub mod acc;
pub mod arith;
pub mod cf;
pub mod cir;
mod common;
pub mod complex;
pub mod control_flow;
pub mod cuf;
pub mod dlti;
pub mod fir;
pub mod func;
pub mod gpu;
pub mod hlfir;
pub mod index;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod mif;
pub mod nvvm;
pub mod omp;
pub mod scf;
pub mod ub;
pub mod vector;

use std::sync::LazyLock;

use accolade_ir_core::Registry;
pub use common::Position;

/// A registry of every dialect of this crate, to which a user may add more.
pub fn registry() -> Registry {
    static STANDARD: LazyLock<Registry> = LazyLock::new(|| {
        let mut registry = Registry::new();
        for register in REGISTRARS {
            register(&mut registry);
        }
        registry.vouch_for_syntax();
        registry
    });
    STANDARD.clone()
}

/// Each adds one dialect, with its implementations of the others' interfaces.
const REGISTRARS: &[fn(&mut Registry)] = &[
    acc::register,
    arith::register,
    cf::register,
    cir::register,
    complex::register,
    control_flow::register,
    cuf::register,
    dlti::register,
    func::register,
    gpu::register,
    hlfir::register,
    index::register,
    llvm::register,
    math::register,
    memref::register,
    mif::register,
    nvvm::register,
    omp::register,
    scf::register,
    ub::register,
    vector::register,
    // The last implementation is asked first, and most input is FIR.
    fir::register,
];

#[cfg(test)]
mod tests {
    #[test]
    fn every_format_compiles() {
        let registry = super::registry();
        registry.check_formats();
        assert!(registry.ops().all(|kind| registry.op(kind.name()) == Some(kind)), "two ops share a name");
    }
}
