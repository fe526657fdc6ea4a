! A queued `kernels` construct writes a local scalar of a procedure that returns before the wait.
program async_kernels_local
  implicit none
  real :: a(100)
  a = 1
  !$acc data copy(a)
  call scale(a)
  call use_stack
  !$acc end data
  if (any(a /= 3)) error stop 1
  print '(a)', 'ok'
contains
  subroutine scale(a)
    real :: a(100), factor
    !$acc kernels async(1)
    factor = 3 * a(1)
    a = a * factor
    !$acc end kernels
  end subroutine
  subroutine use_stack
    integer, volatile :: marks(2000)
    marks = 7
    !$acc wait(1)
    if (any(marks /= 7)) error stop 2
  end subroutine
end program
