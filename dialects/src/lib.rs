//! The MLIR dialects that flang and ClangIR emit, for Accolade.
