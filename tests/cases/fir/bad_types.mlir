// RUN: --split-input-file
func.func private @f(!fir.type<t{a : i32}>, !fir.type<t{b : i32}>)
// -----
func.func private @f(!fir.type<t{a : i32, a : f32}>)
// -----
func.func private @f(!fir.ref<!fir.ref<i32>>)
// -----
func.func private @f(!fir.box<!fir.class<none>>)
// -----
func.func private @f(!fir.ref<i32, atomic>)
// -----
func.func private @f(!fir.array<2x-1xi32>)
// -----
func.func private @f(!fir.char<-1>)
// -----
func.func private @f(!fir.real<4>)
// -----
func.func private @f() attributes {a = #fir.var_attrs<heavy>}
// -----
func.func private @f() attributes {a = #fir.real<5, 1.0>}
