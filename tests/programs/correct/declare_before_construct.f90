! A construct may follow a declare directive at once, and the bounds of both are evaluated in their own places.
program declare_before_construct
  implicit none
  integer :: a(4)
  a = 1
  call add_index(a, 3)
  if (any(a /= [2, 3, 4, 1])) error stop 1
  print '(a)', 'ok'
contains
  subroutine add_index(c, n)
    integer, intent(inout) :: c(4)
    integer, intent(in) :: n
    integer :: i
    !$acc declare copy(c(1:n))
    !$acc parallel loop present(c(1:n))
    do i = 1, n
      c(i) = c(i) + i
    end do
  end subroutine
end program
