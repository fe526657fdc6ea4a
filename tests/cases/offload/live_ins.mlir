// RUN: --offload-livein-value-canonicalization
// REFERENCE: fir-opt-22
fir.global @table constant : !fir.array<8xi32>
fir.global @variable : i32
func.func private @on_host(index)
func.func @main(%rows: index) {
  %eight = arith.constant 8 : index
  %one = arith.constant 1 : i32
  %shape = fir.shape %eight : (index) -> !fir.shape<1>
  %table = fir.address_of(@table) : !fir.ref<!fir.array<8xi32>>
  %variable = fir.address_of(@variable) : !fir.ref<i32>
  %row = arith.addi %rows, %rows : index
  acc.serial {
    %element = fir.array_coor %table(%shape) %row : (!fir.ref<!fir.array<8xi32>>, !fir.shape<1>, index) -> !fir.ref<i32>
    fir.store %one to %variable : !fir.ref<i32>
    acc.yield
  }
  call @on_host(%eight) : (index) -> ()
  return
}
