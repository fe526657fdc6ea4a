// RUN: --split-input-file
// A bad part is reported with its line in the whole file, and the parts around it are still written.
"test.first"() : () -> ()
// -----
"test.second"(%missing) : (i32) -> ()
// -----
"test.third"() : () -> ()
