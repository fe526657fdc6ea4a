! An assumed-type dummy is passed on to the data routines, whose argument the specification declares type(*).
module helpers
  use openacc
  implicit none
contains
  subroutine put(x)
    type(*), dimension(..) :: x
    call acc_copyin(x)
  end subroutine
  subroutine drop(x, bytes)
    type(*), dimension(*) :: x
    integer :: bytes
    call acc_delete(x, bytes)
  end subroutine
end module
program main
  use helpers
  implicit none
  integer :: a(10) = 1
  call put(a)
  if (.not. acc_is_present(a)) error stop 1
  call drop(a, 40)
  if (acc_is_present(a)) error stop 2
  print '(a)', 'ok'
end program
