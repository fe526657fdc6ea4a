// RUN: --acc-initialize-fir-analyses --acc-implicit-data
!grid = !fir.type<_QMmTgrid{dx:f32,u:!fir.array<4xf32>}>

// The whole record is mapped before its member, and unmapped after it.
func.func @whole_before_part(%arg0: !fir.ref<!grid>) {
  %grid:2 = hlfir.declare %arg0 {uniq_name = "_QMmFstepEgrid"} : (!fir.ref<!grid>) -> (!fir.ref<!grid>, !fir.ref<!grid>)
  %dx = hlfir.designate %grid#0{"dx"} : (!fir.ref<!grid>) -> !fir.ref<f32>
  %0 = acc.copyin varPtr(%dx : !fir.ref<f32>) -> !fir.ref<f32> {name = "grid%dx"}
  acc.parallel dataOperands(%0 : !fir.ref<f32>) {
    fir.call @use(%grid#0) : (!fir.ref<!grid>) -> ()
    acc.yield
  }
  acc.delete accPtr(%0 : !fir.ref<f32>) {dataClause = #acc<data_clause acc_copyin>, name = "grid%dx"}
  return
}

// An element is no scalar, and an address has no extents.
func.func @parts_and_bounds(%arg0: !fir.ref<!fir.array<?x!grid>>, %n: index) {
  %c2 = arith.constant 2 : index
  %shape = fir.shape %n : (index) -> !fir.shape<1>
  %grids = fir.declare %arg0(%shape) {uniq_name = "_QFEgrids"} : (!fir.ref<!fir.array<?x!grid>>, !fir.shape<1>) -> !fir.ref<!fir.array<?x!grid>>
  %second = fir.array_coor %grids(%shape) %c2 : (!fir.ref<!fir.array<?x!grid>>, !fir.shape<1>, index) -> !fir.ref<!grid>
  %dx = fir.coordinate_of %second, dx : (!fir.ref<!grid>) -> !fir.ref<f32>
  acc.serial {
    %0 = fir.load %dx : !fir.ref<f32>
    fir.call @use_all(%grids) : (!fir.ref<!fir.array<?x!grid>>) -> ()
    acc.yield
  }
  return
}

// Two loads of one descriptor are the same data.
func.func @through_descriptors() {
  %a = fir.alloca !fir.box<!fir.heap<f32>> {bindc_name = "a"}
  %first = fir.load %a : !fir.ref<!fir.box<!fir.heap<f32>>>
  %0 = acc.create var(%first : !fir.box<!fir.heap<f32>>) -> !fir.box<!fir.heap<f32>>
  %token = acc.declare_enter dataOperands(%0 : !fir.box<!fir.heap<f32>>)
  %again = fir.load %a : !fir.ref<!fir.box<!fir.heap<f32>>>
  acc.kernels {
    %1 = fir.box_addr %again : (!fir.box<!fir.heap<f32>>) -> !fir.heap<f32>
    acc.terminator
  }
  acc.declare_exit token(%token) dataOperands(%0 : !fir.box<!fir.heap<f32>>)
  acc.delete accVar(%0 : !fir.box<!fir.heap<f32>>) {dataClause = #acc<data_clause acc_create>}
  return
}
