// RUN: --acc-implicit-data
func.func @by_category(%table: memref<?xf32>, %i: index) {
  %gain = memref.alloca() {acc.var_name = #acc.var_name<"gain">} : memref<f32>
  acc.parallel {
    %0 = memref.load %gain[] : memref<f32>
    memref.store %0, %table[%i] : memref<?xf32>
    acc.yield
  }
  acc.kernels {
    %0 = memref.load %gain[] : memref<f32>
    acc.terminator
  }
  return
}

func.func @by_default(%table: memref<8xf32>, %gain: memref<f32>, %i: index) {
  acc.data {
    acc.serial {
      %0 = memref.load %gain[] : memref<f32>
      memref.store %0, %table[%i] : memref<8xf32>
      acc.yield
    }
    acc.serial {
      %0 = memref.load %table[%i] : memref<8xf32>
      acc.yield
    } attributes {defaultAttr = #acc<defaultvalue none>}
    acc.terminator
  } attributes {defaultAttr = #acc<defaultvalue present>}
  return
}

func.func @by_visible_clause(%table: memref<8xf32>, %gain: memref<f32>, %i: index) {
  %view = memref.cast %table : memref<8xf32> to memref<?xf32>
  %section = acc.bounds upperbound(%i : index)
  %0 = acc.nocreate varPtr(%table : memref<8xf32>) bounds(%section) -> memref<8xf32> {name = "table"}
  %1 = acc.deviceptr varPtr(%gain : memref<f32>) -> memref<f32>
  acc.data dataOperands(%0, %1 : memref<8xf32>, memref<f32>) {
    acc.parallel {
      %2 = memref.load %gain[] : memref<f32>
      memref.store %2, %view[%i] : memref<?xf32>
      acc.yield
    }
    acc.terminator
  }
  acc.delete accPtr(%0 : memref<8xf32>) bounds(%section) {dataClause = #acc<data_clause acc_no_create>, name = "table"}
  return
}
