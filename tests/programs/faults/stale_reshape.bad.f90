! The host gives `reshape` an array that only the device has updated.
program stale_reshape
  implicit none
  real :: a(8), b(2, 4)
  integer :: i
  a = 1
  !$acc data copyin(a)
  !$acc parallel loop
  do i = 1, 8
    a(i) = 2
  end do
  b = reshape(a, [2, 4]) ! expect: stale-host
  !$acc end data
  print *, b(1, 1)
end program
