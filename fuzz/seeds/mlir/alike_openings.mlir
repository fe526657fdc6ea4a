// Bodies that start with the same text, which are read, verified and written from memory.
func.func @f0() {
  %0 = fir.address_of(@g0) : !fir.ref<!fir.array<1xi32>>
  %c1 = arith.constant 1 : index
  %1 = fir.shape %c1 : (index) -> !fir.shape<1>
  %2:2 = hlfir.declare %0(%1) {uniq_name = "g0"} : (!fir.ref<!fir.array<1xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<1xi32>>, !fir.ref<!fir.array<1xi32>>)
  %3 = fir.address_of(@g1) : !fir.ref<!fir.array<2xi32>>
  %c2 = arith.constant 2 : index
  %4 = fir.shape %c2 : (index) -> !fir.shape<1>
  %5:2 = hlfir.declare %3(%4) {uniq_name = "g1"} : (!fir.ref<!fir.array<2xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<2xi32>>, !fir.ref<!fir.array<2xi32>>)
  %6 = fir.address_of(@g2) : !fir.ref<!fir.array<3xi32>>
  %c3 = arith.constant 3 : index
  %7 = fir.shape %c3 : (index) -> !fir.shape<1>
  %8:2 = hlfir.declare %6(%7) {uniq_name = "g2"} : (!fir.ref<!fir.array<3xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<3xi32>>, !fir.ref<!fir.array<3xi32>>)
  %9 = fir.address_of(@g3) : !fir.ref<!fir.array<4xi32>>
  %c4 = arith.constant 4 : index
  %10 = fir.shape %c4 : (index) -> !fir.shape<1>
  %11:2 = hlfir.declare %9(%10) {uniq_name = "g3"} : (!fir.ref<!fir.array<4xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<4xi32>>, !fir.ref<!fir.array<4xi32>>)
  return
}
func.func @f1() {
  %0 = fir.address_of(@g0) : !fir.ref<!fir.array<1xi32>>
  %c1 = arith.constant 1 : index
  %1 = fir.shape %c1 : (index) -> !fir.shape<1>
  %2:2 = hlfir.declare %0(%1) {uniq_name = "g0"} : (!fir.ref<!fir.array<1xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<1xi32>>, !fir.ref<!fir.array<1xi32>>)
  %3 = fir.address_of(@g1) : !fir.ref<!fir.array<2xi32>>
  %c2 = arith.constant 2 : index
  %4 = fir.shape %c2 : (index) -> !fir.shape<1>
  %5:2 = hlfir.declare %3(%4) {uniq_name = "g1"} : (!fir.ref<!fir.array<2xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<2xi32>>, !fir.ref<!fir.array<2xi32>>)
  %6 = fir.address_of(@g2) : !fir.ref<!fir.array<3xi32>>
  %c3 = arith.constant 3 : index
  %7 = fir.shape %c3 : (index) -> !fir.shape<1>
  %8:2 = hlfir.declare %6(%7) {uniq_name = "g2"} : (!fir.ref<!fir.array<3xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<3xi32>>, !fir.ref<!fir.array<3xi32>>)
  %9 = fir.address_of(@g3) : !fir.ref<!fir.array<4xi32>>
  %c4 = arith.constant 4 : index
  %10 = fir.shape %c4 : (index) -> !fir.shape<1>
  %11:2 = hlfir.declare %9(%10) {uniq_name = "g3"} : (!fir.ref<!fir.array<4xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<4xi32>>, !fir.ref<!fir.array<4xi32>>)
  return
}
func.func @f2() {
  %0 = fir.address_of(@g0) : !fir.ref<!fir.array<1xi32>>
  %c1 = arith.constant 1 : index
  %1 = fir.shape %c1 : (index) -> !fir.shape<1>
  %2:2 = hlfir.declare %0(%1) {uniq_name = "g0"} : (!fir.ref<!fir.array<1xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<1xi32>>, !fir.ref<!fir.array<1xi32>>)
  %3 = fir.address_of(@g1) : !fir.ref<!fir.array<2xi32>>
  %c2 = arith.constant 2 : index
  %4 = fir.shape %c2 : (index) -> !fir.shape<1>
  %5:2 = hlfir.declare %3(%4) {uniq_name = "g1"} : (!fir.ref<!fir.array<2xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<2xi32>>, !fir.ref<!fir.array<2xi32>>)
  %6 = fir.address_of(@g2) : !fir.ref<!fir.array<3xi32>>
  %c3 = arith.constant 3 : index
  %7 = fir.shape %c3 : (index) -> !fir.shape<1>
  %8:2 = hlfir.declare %6(%7) {uniq_name = "g2"} : (!fir.ref<!fir.array<3xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<3xi32>>, !fir.ref<!fir.array<3xi32>>)
  %9 = fir.address_of(@g3) : !fir.ref<!fir.array<4xi32>>
  %c4 = arith.constant 4 : index
  %10 = fir.shape %c4 : (index) -> !fir.shape<1>
  %11:2 = hlfir.declare %9(%10) {uniq_name = "g3"} : (!fir.ref<!fir.array<4xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<4xi32>>, !fir.ref<!fir.array<4xi32>>)
  return
}
func.func @f3() {
  %0 = fir.address_of(@g0) : !fir.ref<!fir.array<1xi32>>
  %c1 = arith.constant 1 : index
  %1 = fir.shape %c1 : (index) -> !fir.shape<1>
  %2:2 = hlfir.declare %0(%1) {uniq_name = "g0"} : (!fir.ref<!fir.array<1xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<1xi32>>, !fir.ref<!fir.array<1xi32>>)
  %3 = fir.address_of(@g1) : !fir.ref<!fir.array<2xi32>>
  %c2 = arith.constant 2 : index
  %4 = fir.shape %c2 : (index) -> !fir.shape<1>
  %5:2 = hlfir.declare %3(%4) {uniq_name = "g1"} : (!fir.ref<!fir.array<2xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<2xi32>>, !fir.ref<!fir.array<2xi32>>)
  %6 = fir.address_of(@g2) : !fir.ref<!fir.array<3xi32>>
  %c3 = arith.constant 3 : index
  %7 = fir.shape %c3 : (index) -> !fir.shape<1>
  %8:2 = hlfir.declare %6(%7) {uniq_name = "g2"} : (!fir.ref<!fir.array<3xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<3xi32>>, !fir.ref<!fir.array<3xi32>>)
  %9 = fir.address_of(@g3) : !fir.ref<!fir.array<4xi32>>
  %c4 = arith.constant 4 : index
  %10 = fir.shape %c4 : (index) -> !fir.shape<1>
  %11:2 = hlfir.declare %9(%10) {uniq_name = "g3"} : (!fir.ref<!fir.array<4xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<4xi32>>, !fir.ref<!fir.array<4xi32>>)
  return
}
func.func @f4() {
  %0 = fir.address_of(@g0) : !fir.ref<!fir.array<1xi32>>
  %c1 = arith.constant 1 : index
  %1 = fir.shape %c1 : (index) -> !fir.shape<1>
  %2:2 = hlfir.declare %0(%1) {uniq_name = "g0"} : (!fir.ref<!fir.array<1xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<1xi32>>, !fir.ref<!fir.array<1xi32>>)
  %3 = fir.address_of(@g1) : !fir.ref<!fir.array<2xi32>>
  %c2 = arith.constant 2 : index
  %4 = fir.shape %c2 : (index) -> !fir.shape<1>
  %5:2 = hlfir.declare %3(%4) {uniq_name = "g1"} : (!fir.ref<!fir.array<2xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<2xi32>>, !fir.ref<!fir.array<2xi32>>)
  %6 = fir.address_of(@g2) : !fir.ref<!fir.array<3xi32>>
  %c3 = arith.constant 3 : index
  %7 = fir.shape %c3 : (index) -> !fir.shape<1>
  %8:2 = hlfir.declare %6(%7) {uniq_name = "g2"} : (!fir.ref<!fir.array<3xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<3xi32>>, !fir.ref<!fir.array<3xi32>>)
  %9 = fir.address_of(@g3) : !fir.ref<!fir.array<4xi32>>
  %c4 = arith.constant 4 : index
  %10 = fir.shape %c4 : (index) -> !fir.shape<1>
  %11:2 = hlfir.declare %9(%10) {uniq_name = "g3"} : (!fir.ref<!fir.array<4xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<4xi32>>, !fir.ref<!fir.array<4xi32>>)
  return
}
