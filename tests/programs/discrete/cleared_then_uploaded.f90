! New device memory is cleared and then filled from the host, which loses nothing.
program cleared_then_uploaded
  implicit none
  real :: a(8), total
  a = 3
  !$acc enter data create(a)
  !$acc kernels present(a)
  a = 0
  !$acc end kernels
  !$acc update device(a)
  !$acc kernels present(a)
  total = sum(a)
  !$acc end kernels
  !$acc exit data delete(a)
  if (total /= sum(a) .or. total /= 24) error stop 1
  print '(a)', 'ok'
end program
