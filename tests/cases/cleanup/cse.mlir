// RUN: --cse
// REFERENCE: mlir-opt-22
func.func private @use(i32, i32)

func.func @dominance(%a: i32, %b: i32, %which: i1) {
  %sum = arith.addi %a, %b : i32
  %unused = arith.muli %a, %a : i32
  cf.cond_br %which, ^left, ^right
^left:
  %swapped = arith.addi %b, %a : i32
  %left = arith.subi %sum, %b : i32
  call @use(%swapped, %left) : (i32, i32) -> ()
  return
^right:
  %flagged = arith.addi %a, %b overflow<nsw> : i32
  %right = arith.subi %sum, %b : i32
  call @use(%flagged, %right) : (i32, i32) -> ()
  return
}

func.func @memory(%x: memref<i32>, %which: i1) {
  %first = memref.load %x[] : memref<i32>
  %same = memref.load %x[] : memref<i32>
  scf.if %which {
    memref.store %same, %x[] : memref<i32>
  }
  %after_store = memref.load %x[] : memref<i32>
  acc.set device_num(%first : i32)
  %after_set = memref.load %x[] : memref<i32>
  call @use(%after_store, %after_set) : (i32, i32) -> ()
  return
}
