! Atomics on pointers, allocatables and computed elements, with conversions on either side.
program atomic_locations
  implicit none
  integer, target :: count, bins(0:2), tickets(30)
  integer, pointer :: p
  real, allocatable :: total
  real(8) :: seen(30)
  complex :: z
  logical :: any_even
  integer :: i, most, turn
  p => count
  allocate (total)
  count = 0; bins = 0; total = 0; most = 0; z = 0; turn = 0; any_even = .false.; tickets = 0
  !$acc parallel loop copy(p, bins, total, most, z, turn, any_even, tickets) copyout(seen)
  do 10 i = 1, 30
    !$acc atomic capture
    seen(i) = p
    p = 1 + p
    !$acc end atomic
    !$acc atomic capture
    turn = turn + 1; tickets(i) = turn
    !$acc end atomic
    !$acc atomic
    bins(mod(i, 3)) = bins(mod(i, 3)) + 1.5
    !$acc atomic update
    total = total - i
    !$acc atomic
    most = max(i, most, 7)
    !$acc atomic
    z = z + (1, 2)
    !$acc atomic
10  any_even = any_even .or. mod(i, 2) == 0
  if (count /= 30 .or. sum(seen) /= 435 .or. sum(tickets) /= 465) error stop 1
  if (any(bins /= 10) .or. total /= -465 .or. most /= 30 .or. z /= (30, 60) .or. .not. any_even) error stop 2
  !$acc serial copy(most, z, total)
  !$acc atomic read
  z = most
  !$acc atomic write
  total = most
  !$acc atomic capture
  i = most
  most = 4
  !$acc end atomic
  z = z + i
  !$acc end serial
  if (z /= 60 .or. total /= 30 .or. most /= 4) error stop 3
  print '(a)', 'ok'
end program
