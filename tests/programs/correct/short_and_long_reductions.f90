! One condition reduces an array that is too short for a parallel loop, and then one that is not.
program p
  implicit none
  integer :: short(3), total
  integer, allocatable :: long(:)
  allocate (long(500), source=0)
  short = 10
  total = 0
  !$acc kernels
  if (any(short > 9) .and. .not. all(long > 0)) total = total + 1
  !$acc end kernels
  if (total /= 1) error stop 1
  print '(a)', 'ok'
end
