! The bounds of loops may call type-bound functions.
! not on a GPU: a kernel cannot call a procedure that depends
module shapes
  implicit none
  type :: line
    integer :: n = 5, cells(3, 5) = 0
  contains
    procedure :: extent => extent_of_line
    procedure :: counted
  end type
  type, extends(line) :: sheet
    integer :: extents(2)
  contains
    procedure :: extent => extent_of_sheet
  end type
contains
  pure integer function extent_of_line(this, dim)
    class(line), intent(in) :: this
    integer, intent(in) :: dim
    extent_of_line = merge(this%n, 1, dim == 1)
  end function

  pure integer function extent_of_sheet(this, dim)
    class(sheet), intent(in) :: this
    integer, intent(in) :: dim
    extent_of_sheet = this%extents(dim)
  end function

  integer function counted(this)
    class(line), intent(in) :: this
    counted = this%n
  end function

  subroutine fill(this, a, total)
    class(line), intent(inout) :: this
    integer, intent(inout) :: a(:, :)
    integer, intent(out) :: total
    integer :: i, j
    !$acc parallel loop collapse(2) copy(a)
    do j = 1, this%extent(2)
      do i = 1, this%extent(1) - 1
        a(i, j) = i + 10*j
      end do
    end do
    !$acc parallel loop collapse(2)
    do j = 1, this%counted()
      do i = 1, this%counted() - 2
        this%cells(i, j) = 1
      end do
    end do
    total = sum(this%cells) - 15
    !$acc parallel loop reduction(+:total)
    do i = 1, this%counted()
      total = total + i
    end do
  end subroutine
end module

program bounds_from_bindings
  use shapes
  implicit none
  type(line) :: one
  type(sheet) :: two
  integer :: a(8, 8), total
  a = 0
  call fill(one, a, total)
  if (sum(a) /= 50 .or. total /= 15) error stop 1
  a = 0
  two%extents = [4, 3]
  call fill(two, a, total)
  if (sum(a) /= 198 .or. total /= 15) error stop 2
  print '(a)', 'ok'
end program
