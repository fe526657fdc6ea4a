// RUN: --split-input-file --verify-diagnostics
// expected-warning@+1 {{undeclared}}
"test.op"(%a) : (i32) -> ()
// -----
// expected-error-re {{a {{(}} b}}
"test.fine"() : () -> ()
