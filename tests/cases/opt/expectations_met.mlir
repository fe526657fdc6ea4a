// RUN: --split-input-file --verify-diagnostics
"test.op"(%a) : (i32) -> () // expected-error {{undeclared}}
// -----
// expected-error@+1 {{undeclared}}
"test.op"(%a) : (i32) -> ()
// -----
// expected-error @below {{use of}}
// expected-error-re @below {{use {{[a-z]+}} undeclared}}
"test.op"(%a) : (i32) -> ()
// -----
"test.op"(%a) : (i32) -> ()
// expected-error @above {{undeclared}}
// -----
"test.fine"() : () -> ()
