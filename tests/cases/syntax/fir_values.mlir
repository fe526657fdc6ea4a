// RUN:
// REFERENCE: fir-opt-22
!pair = !fir.type<pair{a : i32, b : !fir.array<2x3xf32>}>
func.func @aggregates(%i: i32, %x: f32) {
  %0 = fir.undefined !pair
  %1 = fir.insert_value %0, %i, ["a", !pair] : (!pair, i32) -> !pair
  %2 = fir.extract_value %1, [0 : index] : (!pair) -> i32
  %3 = fir.zero_bits !fir.array<2x3xf32> {extra}
  %4 = fir.insert_on_range %3, %x from (0, 1) to (1, 2) : (!fir.array<2x3xf32>, f32) -> !fir.array<2x3xf32>
  %5 = fir.type_desc !pair
  %6 = fir.convert %i : (i32) -> f32
  %7 = fir.no_reassoc %6 : f32
  %8 = fir.string_lit "a\22b\00\FF"(5) : !fir.char<1,5>
  %9 = fir.string_lit [104 : i16, 105 : i16](2) : !fir.char<2,2>
  %10 = fir.string_lit dense<[104, 105]> : vector<2xi32>(2) : !fir.char<4,2>
  %11 = fir.string_lit "x"(1 : i32) : !fir.char<1>
  return
}
func.func @complex(%z: complex<f32>) {
  %0 = fir.addc %z, %z {fastmath = #arith.fastmath<contract>} : complex<f32>
  %1 = fir.subc %z, %z : complex<f32>
  %2 = fir.mulc %z, %z : complex<f32>
  %3 = fir.divc %z, %z : complex<f32>
  %4 = fir.negc %z : complex<f32>
  %5 = fir.cmpc "oeq", %z, %z : complex<f32>
  %6 = fir.cmpc "une", %z, %z {fastmath = #arith.fastmath<contract>} : complex<f32>
  return
}
func.func @calls(%i: i32, %f: (i32) -> i32, %o: !fir.class<!pair>) {
  %0 = fir.address_of(@calls) : (i32, (i32) -> i32, !fir.class<!pair>) -> ()
  fir.call @calls(%i, %f, %o) : (i32, (i32) -> i32, !fir.class<!pair>) -> ()
  %1 = fir.call %f(%i) proc_attrs<pure, bind_c> fastmath<contract> {inline_attr = #fir.inline_attrs<no_inline>} : (i32) -> i32
  %2 = fir.call @elsewhere(%i) fastmath<none> : (i32 {llvm.signext}) -> (i32 {llvm.zeroext})
  %3 = fir.call %f(%i) : (i32 {llvm.signext}) -> i32
  %4 = fir.call @gives_function() : () -> (() -> ())
  fir.dispatch "show"(%o : !fir.class<!pair>)
  %5 = fir.dispatch "area"(%o : !fir.class<!pair>) (%o, %i : !fir.class<!pair>, i32) -> f32 proc_attrs <pure> {pass_arg_pos = 0 : i32}
  fir.use_stmt "m"
  fir.use_stmt "m" only_symbols [[@a, @b]] renames [[#fir.use_rename<"c", @d>]]
  return
}
