! Exercises strided, reversed, polymorphic and constant actual arguments, and a data region with branches in it.
module sweeps
  implicit none
  type :: base
    integer :: scale = 2
  end type base
  type, extends(base) :: wide
    integer :: spare(3) = 7
  end type wide
contains
  subroutine multiply(a, by, offset)
    integer, intent(inout) :: a(:)
    class(base), intent(in) :: by
    integer, intent(in) :: offset
    integer :: i
    !$acc data copy(a)
    if (size(a) == 0) goto 10
    !$acc kernels copyin(by)
    do i = 1, size(a)
      a(i) = by%scale*a(i) + i + offset
    end do
    !$acc end kernels
10  continue
    !$acc end data
  end subroutine multiply
end module sweeps

program dummy_strided
  use sweeps
  implicit none
  integer :: grid(3, 4)
  type(wide) :: by

  grid = 1
  call multiply(grid(2, :), by, 0)
  call multiply(grid(3, 4:1:-1), by, 10)
  call multiply(grid(1, 2:1), by, 0)
  if (any(grid(1, :) /= 1) .or. any(grid(2, :) /= [3, 4, 5, 6]) .or. any(grid(3, :) /= [16, 15, 14, 13])) error stop 1
  print '(a)', 'ok'
end program dummy_strided
