! A scalar in `declare` is not first-private: constructs work on its device copy.
module counters
  implicit none
  integer :: hits, spare, shared
  common /block/ spare, shared
  !$acc declare create(hits, /block/)
end module counters

program declare_scalars
  use counters
  implicit none
  integer :: i, answer

  !$acc serial
  hits = 0
  shared = 5
  !$acc end serial
  !$acc parallel loop
  do i = 1, 100
    !$acc atomic
    hits = hits + shared
  end do
  !$acc update self(hits)
  if (hits /= 500) error stop 1

  answer = 0
  call may_stop(answer)
  if (answer /= 42) error stop 2
  print '(a)', 'ok'
contains
  subroutine may_stop(result)
    integer :: result
    !$acc declare copy(result)
    !$acc serial
    result = 42
    !$acc end serial
    if (command_argument_count() > 9) stop
  end subroutine may_stop
end program declare_scalars
