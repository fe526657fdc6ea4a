// Allocates the objects that driver.f90 declares. The first declaration is flang's, for a program that uses `omp_lib`.
!point = !fir.type<point{tag:i8,x:f64,name:!fir.char<1,3>,next:!fir.box<!fir.ptr<!fir.array<?xf32>>>}>
!c_ptr = !fir.type<_QM__fortran_builtinsT__builtin_c_ptr{__address:i64}>
func.func private @omp_target_alloc(i64, i32) -> !c_ptr attributes {fir.bindc_name = "omp_target_alloc", fir.proc_attrs = #fir.proc_attrs<bind_c>}

func.func @new_scalar(%device: i32) -> i64 {
  %0 = omp.target_allocmem %device : i32, complex<f64>
  return %0 : i64
}
func.func @new_matrix(%device: i32, %columns: index) -> i64 {
  %0 = omp.target_allocmem %device : i32, !fir.array<3x?x2xf32>, %columns
  return %0 : i64
}
func.func @new_strings(%device: i32, %count: index, %length: i32) -> i64 {
  %0 = omp.target_allocmem %device : i32, !fir.array<?x!fir.char<4,?>>(%length : i32), %count
  return %0 : i64
}
func.func @new_points(%device: i32, %count: index) -> i64 {
  %0 = omp.target_allocmem %device : i32, !fir.array<?x!point>, %count
  return %0 : i64
}
func.func @delete(%device: i32, %address: i64) {
  omp.target_freemem %device, %address : i32, i64
  return
}
