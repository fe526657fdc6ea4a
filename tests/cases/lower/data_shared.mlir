// RUN: --acc-data-to-runtime=mode=multicore --acc-data-to-runtime=mode=multicore
// With shared memory only the launch remains, and a second run adds nothing.
func.func @fill(%a: !fir.ref<!fir.array<8xi32>>, %queue: i32) {
  %outer = acc.copyin varPtr(%a : !fir.ref<!fir.array<8xi32>>) -> !fir.ref<!fir.array<8xi32>> {name = "a"}
  acc.data dataOperands(%outer : !fir.ref<!fir.array<8xi32>>) {
    %inner = acc.present varPtr(%a : !fir.ref<!fir.array<8xi32>>) -> !fir.ref<!fir.array<8xi32>> {name = "a"}
    acc.serial async(%queue : i32) dataOperands(%inner : !fir.ref<!fir.array<8xi32>>) {
      fir.call @work(%inner) : (!fir.ref<!fir.array<8xi32>>) -> ()
      acc.yield
    } loc("fill.f90":4:9)
    acc.delete accPtr(%inner : !fir.ref<!fir.array<8xi32>>) {dataClause = #acc<data_clause acc_present>, name = "a"}
    acc.wait
    acc.terminator
  }
  acc.delete accPtr(%outer : !fir.ref<!fir.array<8xi32>>) {dataClause = #acc<data_clause acc_copyin>, name = "a"}
  return
}
func.func private @work(!fir.ref<!fir.array<8xi32>>)
