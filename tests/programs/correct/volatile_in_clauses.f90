! Clauses apply to volatile variables too.
program volatile_in_clauses
  implicit none
  integer, volatile :: a(100), total, own
  integer, volatile, allocatable :: held(:)
  integer :: i
  a = 1
  total = 0
  allocate (held(100), source=2)
  !$acc data copy(a) copyin(held)
  !$acc parallel loop default(present) private(own) reduction(+:total)
  do i = 1, 100
    own = i*held(i)
    a(i) = a(i) + own
    total = total + a(i)
  end do
  !$acc end data
  if (any(a /= [(1 + 2*i, i=1, 100)]) .or. total /= 10200) error stop
  print '(a)', 'ok'
end program
