// RUN:
// REFERENCE: fir-opt-22
fir.global @declared : i32
fir.global common @zeroed(dense<0> : vector<8xi8>) {alignment = 4 : i64} : !fir.array<8xi8>
fir.global internal @scalar(3 : i32) constant target : i32
fir.global weak @device {data_attr = #cuf.cuda<device>, extra} target : i32
fir.global linkonce @text constant : !fir.char<1,2> {
  %0 = fir.string_lit "hi"(2) : !fir.char<1,2>
  fir.has_value %0 : !fir.char<1,2>
}
fir.global linkonce_odr @sized : !fir.type<sized(n : i32){a : i32}> {
  fir.global_len n, 3 : i32
  %0 = fir.undefined !fir.type<sized>
  fir.has_value %0 : !fir.type<sized>
}
fir.type_info @base abstract noinit nodestroy nofinal : !fir.type<base{a : i32}>
fir.type_info @child nofinal extends !fir.type<base> {extra} : !fir.type<child{base : !fir.type<base>, v : !fir.array<2x2xi32>}> dispatch_table {
  fir.dt_entry "show", @show
  fir.dt_entry area, @area deferred
} component_info {
  fir.dt_component "v" lbs [-1, 2] init @text
  fir.dt_component "base"
}
fir.local {type = local} @plain : i32
fir.local {type = local_init} @copied : !fir.ref<i32> init {
^bb0(%a: !fir.ref<i32>, %b: !fir.ref<i32>):
  fir.yield(%b : !fir.ref<i32>)
} copy {
^bb0(%a: !fir.ref<i32>, %b: !fir.ref<i32>):
  fir.yield(%b : !fir.ref<i32>)
} dealloc {
^bb0(%a: !fir.ref<i32>):
  fir.yield
}
fir.declare_reduction @sum : !fir.ref<i32> attributes {byref_element_type = i32} alloc {
  %0 = fir.alloca i32
  fir.yield(%0 : !fir.ref<i32>)
} init {
^bb0(%a: !fir.ref<i32>, %b: !fir.ref<i32>):
  fir.yield(%b : !fir.ref<i32>)
} combiner {
^bb0(%a: !fir.ref<i32>, %b: !fir.ref<i32>):
  fir.yield(%a : !fir.ref<i32>)
} cleanup {
^bb0(%a: !fir.ref<i32>):
  fir.yield
}
