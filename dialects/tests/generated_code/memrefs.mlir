// Each check that fails adds one to the result of `main`. See inline.rs for what the calls mean.
!view = memref<?x?xi32, strided<[?, ?], offset: ?>>

memref.global "private" @faults : memref<i32> = dense<0>

func.func @expect(%found: i32, %expected: i32) {
  %faults = memref.get_global @faults : memref<i32>
  %differs = arith.cmpi ne, %found, %expected : i32
  %fault = arith.extui %differs : i1 to i32
  %before = memref.load %faults[] : memref<i32>
  %after = arith.addi %before, %fault : i32
  memref.store %after, %faults[] : memref<i32>
  return
}

func.func @expect_at(%a: memref<?x?xi32>, %row: index, %column: index, %expected: i32) {
  %found = memref.load %a[%row, %column] : memref<?x?xi32>
  call @expect(%found, %expected) : (i32, i32) -> ()
  return
}

func.func @firstprivate_whole(%a: memref<?x?xi32>) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %expected = arith.constant 23 : i32
  call @expect_at(%a, %c2, %c3, %expected) : (memref<?x?xi32>, index, index, i32) -> ()
  memref.store %zero, %a[%c2, %c3] : memref<?x?xi32>
  return
}

func.func @firstprivate_section(%a: memref<?x?xi32>, %left: index, %right: index, %top: index, %bottom: index) {
  call @work_on(%a) : (memref<?x?xi32>) -> ()
  return
}

func.func @firstprivate_view(%a: !view) {
  %c1 = arith.constant 1 : index
  %expected = arith.constant 23 : i32
  %found = memref.load %a[%c1, %c1] : !view
  call @expect(%found, %expected) : (i32, i32) -> ()
  return
}

func.func @work_on(%a: memref<?x?xi32>) {
  call @firstprivate_whole(%a) : (memref<?x?xi32>) -> ()
  return
}

func.func @add_section(%a: memref<?x?xi32>, %left: index, %right: index, %top: index, %bottom: index) {
  %c0 = arith.constant 0 : index
  %part = arith.constant 100 : i32
  memref.store %part, %a[%bottom, %right] : memref<?x?xi32>
  memref.store %part, %a[%c0, %c0] : memref<?x?xi32>
  return
}

func.func @max_scalar(%x: memref<i32>) {
  %least = arith.constant -2147483648 : i32
  %part = arith.constant -4 : i32
  %found = memref.load %x[] : memref<i32>
  call @expect(%found, %least) : (i32, i32) -> ()
  memref.store %part, %x[] : memref<i32>
  return
}

// Each `acc.enter_data` becomes a call of this, and `expect_span` checks what it got.
memref.global "private" @span : memref<3xi64> = uninitialized

func.func @measured(%offset: i64, %size: i64, %size_by_bounds: i64, %constant: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %span = memref.get_global @span : memref<3xi64>
  memref.store %offset, %span[%c0] : memref<3xi64>
  memref.store %size, %span[%c1] : memref<3xi64>
  memref.store %size_by_bounds, %span[%c2] : memref<3xi64>
  return
}

func.func @expect_span(%offset: i32, %size: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %span = memref.get_global @span : memref<3xi64>
  scf.for %i = %c0 to %c3 step %c1 {
    %is_offset = arith.cmpi eq, %i, %c0 : index
    %expected = arith.select %is_offset, %offset, %size : i32
    %wide = memref.load %span[%i] : memref<3xi64>
    %found = arith.trunci %wide : i64 to i32
    func.call @expect(%found, %expected) : (i32, i32) -> ()
  }
  return
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %zero = arith.constant 0 : i32

  // Each element of this 3 x 4 array holds its row and its column as two digits.
  %a = memref.alloc(%c3, %c4) : memref<?x?xi32>
  scf.for %row = %c0 to %c3 step %c1 {
    scf.for %column = %c0 to %c4 step %c1 {
      %tens = arith.muli %row, %c10 : index
      %digits = arith.addi %tens, %column : index
      %value = arith.index_cast %digits : index to i32
      memref.store %value, %a[%row, %column] : memref<?x?xi32>
    }
  }
  %rows = memref.dim %a, %c0 : memref<?x?xi32>
  %view = memref.subview %a[%c1, %c1] [%c2, %c2] [%c1, %c2] : memref<?x?xi32> to !view
  call @firstprivate_whole(%a) : (memref<?x?xi32>) -> ()
  call @firstprivate_section(%a, %c1, %rows, %c1, %c2) : (memref<?x?xi32>, index, index, index, index) -> ()
  call @firstprivate_view(%view) : (!view) -> ()
  call @add_section(%a, %c2, %c3, %c1, %c2) : (memref<?x?xi32>, index, index, index, index) -> ()
  %sum = arith.constant 123 : i32
  call @expect_at(%a, %c2, %c3, %sum) : (memref<?x?xi32>, index, index, i32) -> ()
  call @expect_at(%a, %c0, %c0, %zero) : (memref<?x?xi32>, index, index, i32) -> ()

  %x = memref.alloca() : memref<i32>
  %start = arith.constant -9 : i32
  %greatest = arith.constant -4 : i32
  memref.store %start, %x[] : memref<i32>
  call @max_scalar(%x) : (memref<i32>) -> ()
  %found = memref.load %x[] : memref<i32>
  call @expect(%found, %greatest) : (i32, i32) -> ()

  %all = acc.copyin varPtr(%a : memref<?x?xi32>) -> memref<?x?xi32>
  acc.enter_data dataOperands(%all : memref<?x?xi32>)
  %bytes_of_all = arith.constant 48 : i32
  call @expect_span(%zero, %bytes_of_all) : (i32, i32) -> ()

  %last_column = acc.bounds lowerbound(%c1 : index) extent(%c1 : index)
  %both_rows = acc.bounds upperbound(%c1 : index)
  %some = acc.copyin varPtr(%view : !view) bounds(%last_column, %both_rows) -> !view
  acc.enter_data dataOperands(%some : !view)
  %offset_of_some = arith.constant 8 : i32
  %bytes_of_some = arith.constant 20 : i32
  call @expect_span(%offset_of_some, %bytes_of_some) : (i32, i32) -> ()

  memref.dealloc %a : memref<?x?xi32>
  %faults = memref.get_global @faults : memref<i32>
  %count = memref.load %faults[] : memref<i32>
  return %count : i32
}
