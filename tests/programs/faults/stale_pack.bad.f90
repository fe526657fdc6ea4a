! The host gives `pack` an array that only the device has updated.
program stale_pack
  implicit none
  real :: a(8), b(2, 4)
  logical :: keep(8) = [spread(.true., 1, 4), spread(.false., 1, 4)]
  integer :: i
  a = 1
  !$acc data copyin(a)
  !$acc parallel loop
  do i = 1, 8
    a(i) = 2
  end do
  b(1, :) = pack(a, keep) ! expect: stale-host
  !$acc end data
  print *, b(1, 1)
end program
