! Needs separate memory: a procedure with no routine directive still sees the device copy of a declared global.
module gains
  implicit none
  integer :: gain = 2
  !$acc declare copyin(gain)
contains
  integer function amplify(x)
    integer, intent(in) :: x
    amplify = gain*x
  end function amplify
end module gains

program implicit_routine
  use gains
  implicit none
  integer :: signal(8), i

  gain = 5
  !$acc parallel loop copyout(signal)
  do i = 1, 8
    signal(i) = amplify(i)
  end do
  if (sum(signal) /= 72 .or. amplify(1) /= 5) error stop 1
  print '(a)', 'ok'
end program implicit_routine
