// RUN: --split-input-file
func.func private @g(i32) -> f32
func.func @f(%x: f32) {
  %0 = call @g(%x) : (f32) -> f32
  return
}

// -----

func.func private @g(i32) -> f32
func.func @f(%x: i32) {
  call @g(%x) : (i32) -> ()
  return
}

// -----

func.func @f() {
  call @missing() : () -> ()
  return
}

// -----

func.func @f(%x: i32) -> i64 {
  return %x : i32
}

// -----

func.func @public_declaration()

// -----

func.func @f(%x: f32) {
  %0 = arith.addi %x, %x : f32
  return
}

// -----

func.func @f(%x: i32, %y: i64) {
  %0 = arith.cmpi eq, %x, %y : i32
  return
}

// -----

func.func @f(%x: i32) {
  %0 = arith.extsi %x : i32 to i8
  return
}

// -----

func.func @f() {
  %0 = "arith.constant"() <{value = 1 : i32}> : () -> i64
  return
}

// -----

func.func @f(%x: f32, %v: vector<2xi32>) {
  %0 = math.fpowi %x, %v : f32, vector<2xi32>
  return
}

// -----

func.func @f(%x: f64) {
  %0 = complex.create %x, %x : complex<f32>
  return
}

// -----

func.func @f(%x: i32) {
  cf.br ^next(%x : i32)
  ^next(%y: f32):
  return
}

// -----

func.func @f(%x: i32) {
  "cf.switch"(%x)[^end, ^end] <{case_operand_segments = array<i32: 3>, case_values = dense<1> : vector<1xi32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
  ^end:
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 {
    scf.yield %i : index
  }
  return
}

// -----

func.func @f(%c: i1) {
  %0 = scf.if %c -> i1 {
    scf.yield %c : i1
  }
  return
}

// -----

func.func @f() {
  %0 = memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<2xf32>) {
  %0 = memref.load %m[] : memref<2xf32>
  return
}

// -----

func.func @f(%m: memref<2xf32>) {
  %0 = memref.cast %m : memref<2xf32> to memref<3xf32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32>) {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x3xf32> into memref<5xf32>
  return
}

// -----

memref.global @table : memref<2xi8>
func.func @f() {
  %0 = memref.get_global @table : memref<3xi8>
  return
}

// -----

llvm.func @f() -> i32 {
  llvm.return
}

// -----

func.func @f(%s: !llvm.struct<(i32)>) {
  %0 = llvm.extractvalue %s[1] : !llvm.struct<(i32)>
  return
}

// -----

llvm.mlir.global_ctors ctors = [@missing], priorities = [0 : i32], data = [#llvm.zero]

// -----

func.func @shuffle(%a: vector<4xi32>) {
  %0 = "llvm.shufflevector"(%a, %a) <{mask = array<i32: 0, 1>}> : (vector<4xi32>, vector<4xi32>) -> vector<3xi32>
  return
}
