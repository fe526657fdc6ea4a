// RUN: --acc-data-to-runtime=mode=discrete --split-input-file
// A subarray of an allocatable under `if`: the region works on a copy of the descriptor.
!allocatable = !fir.ref<!fir.box<!fir.heap<!fir.array<?xf32>>>>
func.func @scale(%a: !allocatable, %lower: index, %extent: index, %offload: i1) {
  %bounds = acc.bounds lowerbound(%lower : index) extent(%extent : index)
  %entry = acc.create varPtr(%a : !allocatable) bounds(%bounds) -> !allocatable {dataClause = #acc<data_clause acc_copyout>, name = "a(2:)"}
  acc.serial dataOperands(%entry : !allocatable) wait if(%offload) {
    fir.call @work(%entry) : (!allocatable) -> ()
    acc.yield
  } loc("scale.f90":4:9)
  acc.copyout accPtr(%entry : !allocatable) bounds(%bounds) to varPtr(%a : !allocatable) {name = "a(2:)"}
  return
}
func.func private @work(!allocatable)

// -----

// Nothing says how long this array is.
func.func @unsized(%a: !fir.ref<!fir.array<?xf32>>) {
  %entry = acc.copyin varPtr(%a : !fir.ref<!fir.array<?xf32>>) -> !fir.ref<!fir.array<?xf32>> {name = "a", structured = false}
  acc.enter_data dataOperands(%entry : !fir.ref<!fir.array<?xf32>>)
  return
}
