// RUN:
// REFERENCE: mlir-opt-22
func.func @lanes(%v: vector<4xi32>, %x: i32, %i: index) {
  %0 = vector.bitcast %v : vector<4xi32> to vector<16xi8>
  %1 = vector.broadcast %x : i32 to vector<4xi32>
  %2 = vector.extract %v[%i] : i32 from vector<4xi32>
  %3 = vector.insert %2, %1[3] : i32 into vector<4xi32>
  %4 = vector.shuffle %v, %3 [7, 0] : vector<4xi32>, vector<4xi32>
  %5 = index.castu %i : index to i64
  %6 = ub.poison : f32
  return
}
