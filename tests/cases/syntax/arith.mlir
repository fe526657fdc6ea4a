// RUN:
// REFERENCE: mlir-opt-22
func.func private @outside(i32 {test.note}, f32) -> (f32 {test.note}) attributes {no_inline}
func.func nested @higher() -> ((i32) -> i32)
func.func @integers(%i: i32, %v: vector<2xi8>, %c: i1) -> (i32, i1) {
  %0 = arith.constant -5 : i32
  %1 = arith.constant {note} 3 : index
  %2 = arith.constant true
  %3 = arith.constant dense<[1, -1]> : vector<2xi8>
  %big = arith.constant 170141183460469231731687303715884105727 : i128
  %4 = arith.addi %i, %0 overflow<nsw, nuw> : i32
  %5 = arith.divsi %i, %0 exact : i32
  %6 = arith.maxui %v, %3 : vector<2xi8>
  %7:2 = arith.addui_extended %i, %i : i32, i1
  %8:2 = arith.mulsi_extended %i, %i : i32
  %9 = arith.cmpi ult, %v, %3 : vector<2xi8>
  %10 = arith.select %9, %v, %3 : vector<2xi1>, vector<2xi8>
  %11 = arith.select %c, %v, %3 {note} : vector<2xi8>
  %12 = arith.trunci %i overflow<nsw> : i32 to i8
  %13 = arith.extsi %i : i32 to i64
  %14 = arith.index_cast %i : i32 to index
  %15 = math.ctpop %i : i32
  %16 = math.ipowi %i, %i : i32
  cf.assert %c, "holds"
  return %4, %2 : i32, i1
}
func.func @floats(%x: f32, %i: i32) {
  %0 = arith.constant 1.5 : f32
  %1 = arith.mulf %x, %0 fastmath<contract, nnan> : f32
  %2 = arith.negf %1 fastmath<fast> : f32
  %3 = arith.cmpf uno, %x, %2 fastmath<none> : f32
  %4 = arith.extf %x fastmath<none> : f32 to f64
  %5 = arith.truncf %4 upward fastmath<contract> : f64 to f32
  %t = arith.truncf %4 fastmath<contract> : f64 to f32
  %6 = arith.scaling_extf %x, %x : f32, f32 to f64
  %7 = arith.sitofp %i : i32 to f32
  %8 = arith.bitcast %i : i32 to f32
  %9 = math.fma %x, %x, %x : f32
  %10 = math.clampf %x to [%0, %1] : f32
  %11 = math.fpowi %x, %i fastmath<afn> : f32, i32
  %12 = math.isnan %x : f32
  %n = math.isinf %x {fastmath = #arith.fastmath<nnan>} : f32
  %13:2 = math.sincos %x : f32
  %14 = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %15 = complex.create %x, %x : complex<f32>
  %16 = complex.mul %14, %15 fastmath<contract> : complex<f32>
  %17 = complex.abs %16 : complex<f32>
  %18 = complex.neq %14, %15 : complex<f32>
  %19 = complex.powi %14, %i : complex<f32>, i32
  %20 = complex.bitcast %14 : complex<f32> to i64
  %21 = func.constant {number = #complex.number<:f32 1.0, 2.5>} @outside : (i32, f32) -> f32
  %22 = func.call_indirect %21(%i, %x) : (i32, f32) -> f32
  %23 = func.call @outside(%i, %x) {no_inline} : (i32, f32) -> f32
  cf.cond_br %3 weights([1, 9]), ^bb1(%x : f32), ^bb2
^bb1(%y: f32):
  cf.br ^bb2
^bb2:
  return
}
