// RUN:
// REFERENCE: fir-opt-22
func.func private @scalars(!fir.int<4>, !fir.logical<1>, !fir.char<1>, !fir.char<2,1>, !fir.char<4, 12>, !fir.char<1,?>, !fir.char<1,0>)
func.func private @tokens(!fir.field, !fir.len, !fir.dscope, !fir.shape<2>, !fir.shapeshift<3>, !fir.shift<1>, !fir.slice<2>)
func.func private @pointers(!fir.ref<i32>, !fir.ref<f64, volatile>, !fir.ptr<f32>, !fir.heap<!fir.array<?xi8>>, !fir.llvm_ptr<!fir.ref<i8>>, !fir.tdesc<none>)
func.func private @arrays(!fir.array<3 x ? x 0 x f32>, !fir.array<0x10xi32>, !fir.array<*:i64>, !fir.array<2x!fir.char<1,?>>, !fir.vector<4:f32>, !fir.array<2xcomplex<f32>>)
func.func private @boxes(!fir.box<none>, !fir.box<!fir.array<?xf32>, volatile>, !fir.class<!fir.heap<none>>, !fir.class<none, volatile>, !fir.boxchar<1>, !fir.boxproc<(i32) -> f32>)
func.func private @before_its_body(!fir.ref<!fir.type<node>>)
func.func private @records(!fir.type<node{next : !fir.box<!fir.ptr<!fir.type<node>>>, value : f64}>, !fir.type<empty>, !fir.type<sized(n : i32, m : i64){text : !fir.char<1,?>}>, !fir.type<only_lengths(n:i32)>)
func.func private @packed(!fir.type<tight<{a : i8, b : i64}>>, !fir.type<a.b$c{_d.e : i8}>)
func.func private @mutual(!fir.type<even{other : !fir.ptr<!fir.type<odd{other : !fir.ptr<!fir.type<even>>}>>}>, !fir.type<odd>)
func.func private @long_form(!fir<ref<i32>>, !fir.llvm_ptr<!fir.char<1,3>>)
func.func private @attributes() attributes {
  a = #fir.var_attrs<target, volatile, allocatable>, b = #fir.var_attrs<None>, c = #fir.proc_attrs<pure, elemental>, d = #fir.proc_attrs<none>,
  e = #fir.reduce_attr<max>, f = #fir.inline_attrs<no_inline>, g = #fir.pack_array_heuristics<loop_only>,
  h = #fir.acc_safe_temp_array_copy, i = #fir.omp_safe_temp_array_copy, j = #fir.use_rename<"here", @there>,
  k = #fir<loc_kind base>, l = #fir<loc_kind_array[base, inclusion]>, m = #fir<locality_specifier_type{type = local_init}>,
  n = #fir.type_is<!fir.type<node>>, o = #fir.class_is<!fir.type<empty>>, p = [#fir.point, #fir.interval, #fir.lower, #fir.upper],
  q = #fir.real<8, i x3FF0000000000000>, r = #fir.real<4, i x3FC00000>}
