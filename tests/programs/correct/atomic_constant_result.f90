! Atomic updates whose result does not depend on the old value.
program atomic_constant_result
  implicit none
  logical :: none, some, old
  integer(1) :: small
  integer :: i, whole
  none = .true.
  some = .false.
  small = 3
  whole = 7
  !$acc parallel loop copy(none, some, small, whole)
  do i = 1, 4
    !$acc atomic
    none = none .and. .false.
    !$acc atomic
    some = .true. .or. some
    !$acc atomic
    small = small*0
    !$acc atomic
    whole = iand(whole, 0)
  end do
  if (none .or. .not. some .or. small /= 0 .or. whole /= 0) error stop 1
  !$acc serial copy(some) copyout(old)
  !$acc atomic capture
  old = some
  some = some .and. .false.
  !$acc end atomic
  !$acc end serial
  if (some .or. .not. old) error stop 2
  print '(a)', 'ok'
end program
