// RUN: --split-input-file --verify-diagnostics
// expected-warning@+1 {{not defined}}
"test.op"(%a) : (i32) -> ()
// -----
// expected-error-re {{a {{(}} b}}
"test.fine"() : () -> ()
