// RUN:
// REFERENCE: fir-opt-22
!point = !fir.type<point{x:f32,tags:!fir.array<3xi32>}>
!text = !fir.ref<!fir.char<1,4>>
!vector = !hlfir.expr<?xf32>
!matrix = !hlfir.expr<?x?xf32>
!mask = !hlfir.expr<?x!fir.logical<4>>

func.func private @types(!hlfir.expr<i32>, !hlfir.expr<0x3x?xcomplex<f64>>, !hlfir.expr<!point?>, !hlfir.expr<?xnone?>)

func.func @variables(%a: !fir.ref<!fir.array<8x8xf32>>, %c: !fir.ref<!fir.char<1,?>>, %p: !fir.ref<!point>, %z: !fir.ref<complex<f32>>,
    %b: !fir.box<!fir.array<?xf32>>, %pool: !fir.ref<!fir.array<64xi8>>, %scope: !fir.dscope, %n: index, %s1: !fir.shape<1>, %s2: !fir.shape<2>) {
  %0:2 = hlfir.declare %a(%s2) dummy_scope %scope arg 1 {fortran_attrs = #fir.var_attrs<intent_in, target>, uniq_name = "a"} : (!fir.ref<!fir.array<8x8xf32>>, !fir.shape<2>, !fir.dscope) -> (!fir.ref<!fir.array<8x8xf32>>, !fir.ref<!fir.array<8x8xf32>>)
  %1:2 = hlfir.declare %c typeparams %n dummy_scope %scope {uniq_name = "c"} : (!fir.ref<!fir.char<1,?>>, index, !fir.dscope) -> (!fir.boxchar<1>, !fir.ref<!fir.char<1,?>>)
  %2:2 = hlfir.declare %z storage(%pool[16]) {uniq_name = "z"} : (!fir.ref<complex<f32>>, !fir.ref<!fir.array<64xi8>>) -> (!fir.ref<complex<f32>>, !fir.ref<complex<f32>>)
  %3:2 = hlfir.declare %z storage(%pool[0]) {uniq_name = "w"} : (!fir.ref<complex<f32>>, !fir.ref<!fir.array<64xi8>>) -> (!fir.ref<complex<f32>>, !fir.ref<complex<f32>>)
  %4:2 = hlfir.declare %b skip_rebox {uniq_name = "b"} : (!fir.box<!fir.array<?xf32>>) -> (!fir.box<!fir.array<?xf32>>, !fir.box<!fir.array<?xf32>>)
  %5 = hlfir.designate %0#0 (%n, %n) : (!fir.ref<!fir.array<8x8xf32>>, index, index) -> !fir.ref<f32>
  %6 = hlfir.designate %0#0 (%n:%n:%n, %n) shape %s1 : (!fir.ref<!fir.array<8x8xf32>>, index, index, index, index, !fir.shape<1>) -> !fir.box<!fir.array<?xf32>>
  %7 = hlfir.designate %p{"x"} {fortran_attrs = #fir.var_attrs<target>} : (!fir.ref<!point>) -> !fir.ref<f32>
  %8 = hlfir.designate %p{"tags"} <%s1> (%n) : (!fir.ref<!point>, !fir.shape<1>, index) -> !fir.ref<i32>
  %9 = hlfir.designate %1#0 substr %n, %n typeparams %n : (!fir.boxchar<1>, index, index, index) -> !fir.boxchar<1>
  %10 = hlfir.designate %z imag : (!fir.ref<complex<f32>>) -> !fir.ref<f32>
  %11 = hlfir.designate %z real : (!fir.ref<complex<f32>>) -> !fir.ref<f32>
  %12 = hlfir.parent_comp %p : (!fir.ref<!point>) -> !fir.ref<!fir.type<base{x:f32}>>
  %13 = hlfir.null !fir.ref<none>
  hlfir.assign %5 to %7 temporary_lhs : !fir.ref<f32>, !fir.ref<f32>
  return
}

func.func @temporaries(%v: !vector, %t: !text, %h: !fir.ref<!fir.box<!fir.heap<!fir.char<1,?>>>>, %b: !fir.box<!fir.array<?xf32>>,
    %slot: !fir.ref<!fir.box<!fir.heap<!fir.array<?xf32>>>>, %yes: i1, %n: index, %r: !hlfir.expr<!point>, %o: !fir.class<!point>) {
  hlfir.assign %t to %h realloc keep_lhs_len : !text, !fir.ref<!fir.box<!fir.heap<!fir.char<1,?>>>>
  %s = hlfir.shape_of %v : (!vector) -> !fir.shape<1>
  %0 = hlfir.get_extent %s {dim = 0 : index} : (!fir.shape<1>) -> index
  %1:3 = hlfir.associate %v(%s) {adapt.valuebyref, uniq_name = "t"} : (!vector, !fir.shape<1>) -> (!fir.box<!fir.array<?xf32>>, !fir.ref<!fir.array<?xf32>>, i1)
  hlfir.end_associate %1#1, %1#2 : !fir.ref<!fir.array<?xf32>>, i1
  %2 = hlfir.as_expr %b move %yes : (!fir.box<!fir.array<?xf32>>, i1) -> !vector
  %3 = hlfir.no_reassoc %2 : !vector
  %4:2 = hlfir.copy_in %b to %slot handle_optional %yes : (!fir.box<!fir.array<?xf32>>, !fir.ref<!fir.box<!fir.heap<!fir.array<?xf32>>>>, i1) -> (!fir.box<!fir.array<?xf32>>, i1)
  hlfir.copy_out %slot, %4#1 to %b : (!fir.ref<!fir.box<!fir.heap<!fir.array<?xf32>>>>, i1, !fir.box<!fir.array<?xf32>>) -> ()
  %5 = hlfir.elemental %s unordered : (!fir.shape<1>) -> !vector {
  ^bb0(%i: index):
    %x = hlfir.apply %v, %i : (!vector, index) -> f32
    hlfir.yield_element %x : f32
  }
  %6 = hlfir.elemental %s mold %o : (!fir.shape<1>, !fir.class<!point>) -> !hlfir.expr<?x!point?> {
  ^bb0(%i: index):
    hlfir.yield_element %o : !fir.class<!point>
  }
  %7 = hlfir.eval_in_mem shape %s : (!fir.shape<1>) -> !vector {
  ^bb0(%memory: !fir.ref<!fir.array<?xf32>>):
  }
  hlfir.destroy %5 : !vector
  hlfir.destroy %r finalize : !hlfir.expr<!point>
  return
}

func.func @characters(%t: !text, %n: index, %back: i1) {
  %0 = hlfir.concat %t, %t len %n : (!text, !text, index) -> !hlfir.expr<!fir.char<1,8>>
  %1 = hlfir.cmpchar sle %t %0 : (!text, !hlfir.expr<!fir.char<1,8>>) -> i1
  %2 = hlfir.char_trim %t : (!text) -> !hlfir.expr<!fir.char<1,?>>
  %3 = hlfir.index %t in %t back %back : (!text, !text, i1) -> i32
  %4 = hlfir.set_length %t len %n : (!text, index) -> !hlfir.expr<!fir.char<1,?>>
  %5 = hlfir.get_length %4 : (!hlfir.expr<!fir.char<1,?>>) -> index
  %6 = hlfir.char_extremum max, %t, %t : (!text, !text) -> !hlfir.expr<!fir.char<1,4>>
  return
}

func.func @intrinsics(%v: !vector, %m: !matrix, %mask: !mask, %dim: i32, %back: i1, %x: f32, %shape: !hlfir.expr<2xi32>) {
  %0 = hlfir.all %mask : (!mask) -> !fir.logical<4>
  %1 = hlfir.any %mask dim %dim : (!mask, i32) -> !fir.logical<4>
  %2 = hlfir.count %mask : (!mask) -> i32
  %3 = hlfir.maxval %v mask %mask {fastmath = #arith.fastmath<contract>} : (!vector, !mask) -> f32
  %4 = hlfir.minval %m dim %dim : (!matrix, i32) -> !vector
  %5 = hlfir.sum %v {fastmath = #arith.fastmath<none>} : (!vector) -> f32
  %6 = hlfir.product %v dim %dim mask %mask : (!vector, i32, !mask) -> f32
  %7 = hlfir.minloc %v mask %mask back %back : (!vector, !mask, i1) -> !hlfir.expr<1xi32>
  %8 = hlfir.maxloc %v dim %dim : (!vector, i32) -> i32
  %9 = hlfir.dot_product %v %v : (!vector, !vector) -> f32
  %10 = hlfir.matmul %m %v : (!matrix, !vector) -> !vector
  %11 = hlfir.matmul_transpose %m %m : (!matrix, !matrix) -> !matrix
  %12 = hlfir.transpose %m : (!matrix) -> !matrix
  %13 = hlfir.cshift %v %dim dim %dim : (!vector, i32, i32) -> !vector
  %14 = hlfir.eoshift %v %dim boundary %x dim %dim : (!vector, i32, f32, i32) -> !vector
  %15 = hlfir.reshape %v %shape pad %v order %shape : (!vector, !hlfir.expr<2xi32>, !vector, !hlfir.expr<2xi32>) -> !matrix
  return
}

func.func @ordered(%v: !vector, %b: !fir.box<!fir.array<?xf32>>, %mask: !mask, %n: i32, %yes: i1, %x: !fir.ref<f32>, %s: !fir.shape<1>) {
  hlfir.forall lb {
    hlfir.yield %n : i32
  } ub {
    hlfir.yield %n : i32
  } step {
    hlfir.yield %n : i32
  } (%i: i32) {
    %0 = hlfir.forall_index "i" %i : (i32) -> !fir.ref<i32>
    hlfir.forall_mask {
      hlfir.yield %yes : i1
    } do {
      hlfir.region_assign {
        hlfir.yield %n : i32
      } to {
        hlfir.yield %x : !fir.ref<f32>
      } user_defined_assign (%from: i32) to (%to: !fir.ref<f32>) {
      }
    }
  }
  hlfir.where {
    hlfir.yield %mask : !mask cleanup {
      hlfir.destroy %mask : !mask
    }
  } do {
    hlfir.region_assign {
      %0 = hlfir.exactly_once : !vector {
        hlfir.yield %v : !vector
      }
      hlfir.yield %0 : !vector
    } to {
      hlfir.elemental_addr %s unordered : !fir.shape<1> {
      ^bb0(%i: index):
        hlfir.yield %x : !fir.ref<f32>
      } cleanup {
        hlfir.destroy %v : !vector
      }
    }
    hlfir.elsewhere mask {
      hlfir.yield %mask : !mask
    } do {
      hlfir.elsewhere do {
      }
    }
  }
  return
}
