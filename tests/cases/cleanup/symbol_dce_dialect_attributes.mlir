// RUN: --symbol-dce
// A name inside any dialect's attribute keeps its symbol.
func.func private @hook()
func.func private @"two words"()
func.func private @unused()
func.func @main() {
  "test.op"() {acc.declare_action = #acc.declare_action<postAlloc = @hook>, other = #test.names<@"two words">} : () -> ()
  return
}
