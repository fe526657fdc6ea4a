! A named constant is no variable, so `default(present)` does not need it on the device.
program named_constants
  implicit none
  type pair
    real :: parts(2)
  end type
  real, parameter :: weights(-1:1) = [1, 2, 3]
  type(pair), parameter :: limits = pair([10, 20])
  real :: sums(2)
  integer :: i
  !$acc data copyout(sums)
  !$acc parallel loop default(present)
  do i = 1, 2
    sums(i) = weights(i - 1) + limits%parts(i)
  end do
  !$acc data copyin(weights)
  !$acc kernels default(present)
  sums = sums + weights(:0)
  !$acc end kernels
  !$acc end data
  !$acc end data
  if (any(sums /= [13, 25])) error stop
  print '(a)', 'ok'
end
