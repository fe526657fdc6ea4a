// RUN: --fir-drop-unused-globals
// Dropped: another file's constant that is only declared, with its shape.
fir.global @_QMfarECidle constant : !fir.array<3xi32>
// Kept: one that is read, this file's own, a common block, and a type descriptor.
fir.global @_QMfarEused : i32
fir.global @_QMnearEown(0 : i32) : i32
fir.global common @block_ : !fir.array<4xi8>
fir.global @_QMfarE.dt.cell : i8

func.func @read(%local: !fir.ref<i32>) -> i32 {
  %c3 = arith.constant 3 : index
  %shape = fir.shape %c3 : (index) -> !fir.shape<1>
  %0 = fir.address_of(@_QMfarECidle) : !fir.ref<!fir.array<3xi32>>
  %idle:2 = hlfir.declare %0(%shape) {uniq_name = "_QMfarECidle"} : (!fir.ref<!fir.array<3xi32>>, !fir.shape<1>) -> (!fir.ref<!fir.array<3xi32>>, !fir.ref<!fir.array<3xi32>>)
  %1 = fir.address_of(@_QMnearEown) : !fir.ref<i32>
  %own = fir.declare %1 {uniq_name = "_QMnearEown"} : (!fir.ref<i32>) -> !fir.ref<i32>
  %argument = fir.declare %local {uniq_name = "_QFreadElocal"} : (!fir.ref<i32>) -> !fir.ref<i32>
  %2 = fir.address_of(@_QMfarEused) : !fir.ref<i32>
  %used:2 = hlfir.declare %2 {uniq_name = "_QMfarEused"} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)
  %value = fir.load %used#1 : !fir.ref<i32>
  return %value : i32
}
