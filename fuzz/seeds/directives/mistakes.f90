#line 40 "other.f90"
program mistakes
  !$acc parallel copy(a(1:, "text) gang(
  !$acc end loop
  !$acc loop collapse(0) seq independent
  x = 1
  !$acc data &
