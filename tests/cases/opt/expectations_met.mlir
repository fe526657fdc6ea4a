// RUN: --split-input-file --verify-diagnostics
"test.op"(%a) : (i32) -> () // expected-error {{not defined}}
// -----
// expected-error@+1 {{not defined}}
"test.op"(%a) : (i32) -> ()
// -----
// expected-error @below {{`%a`}}
// expected-error-re @below {{is {{[a-z]+}} defined}}
"test.op"(%a) : (i32) -> ()
// -----
"test.op"(%a) : (i32) -> ()
// expected-error @above {{not defined}}
// -----
"test.fine"() : () -> ()
