//! Columnar MLIR tables, with a parallel reader, writer and verifier.
