! Atomic captures whose updates an optimiser could fold into nothing, or into a write.
program main
  implicit none
  integer, parameter :: zero = 0, one = 1
  integer :: x = 3, seen(5)
  real :: r = 2, old
  !$acc parallel num_gangs(1) copy(x, r) copyout(seen, old)
  !$acc atomic capture
  seen(1) = x
  x = x + zero
  !$acc end atomic
  !$acc atomic capture
  x = x * one
  seen(2) = x
  !$acc end atomic
  !$acc atomic capture
  seen(3) = x
  x = ior(x, zero)
  !$acc end atomic
  !$acc atomic capture
  x = x * zero
  seen(4) = x
  !$acc end atomic
  !$acc atomic capture
  x = ior(x, -one)
  seen(5) = x
  !$acc end atomic
  !$acc atomic capture
  old = r
  r = r * 1.0
  !$acc end atomic
  !$acc end parallel
  if (x /= -1 .or. any(seen /= [3, 3, 3, 0, -1]) .or. old /= 2 .or. r /= 2) error stop 1
  print '(a)', 'ok'
end program
