// RUN: "--pass-pipeline=builtin.module(builtin.module(func.func(canonicalize)),symbol-dce)"
// Only the function that is one module down is folded. Every unused private symbol goes, and the rest keep their places.
func.func private @unused()
module @outer attributes {test.kept} {
  func.func @folded() -> i32 {
    %0 = arith.constant 2 : i32
    %1 = arith.addi %0, %0 : i32
    return %1 : i32
  }
  module @inner {
    %shared = "test.value"() : () -> i32
    module @innermost {
      func.func private @unused()
    }
    "test.use"(%shared) : (i32) -> ()
    func.func @left() -> i32 {
      %0 = arith.constant 2 : i32
      %1 = arith.addi %0, %0 : i32
      return %1 : i32
    }
  }
  module @sibling {
  }
}
