! The bounds of loops may call type-bound functions.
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
  type :: bag
    integer, allocatable :: sizes(:)
    class(line), pointer :: edge => null()
    integer :: asked = 0
  contains
    procedure :: largest, scaled, ask
  end type
  integer :: factor = 1
  !$acc declare copyin(factor)
contains
  pure integer function largest(this)
    class(bag), intent(in) :: this
    largest = maxval(this%sizes) + this%edge%extent(1)
  end function

  pure integer function scaled(this, by)
    !$acc routine seq
    class(bag), intent(in) :: this
    integer, intent(in) :: by
    scaled = factor*by + this%asked
  end function

  integer function ask(this)
    class(bag), intent(inout) :: this
    this%asked = this%asked + 1
    ask = 4
  end function

  ! The functions see the device's data, which is newer than the host's, and may change it.
  subroutine newer(this)
    class(bag), intent(inout) :: this
    integer :: i, by, counts(4)
    by = 2
    counts = 0
    !$acc data copy(this, counts)
    !$acc data copyin(this%sizes, this%edge)
    !$acc serial async
    this%sizes(2) = 30
    this%edge%n = 7
    factor = 3
    !$acc end serial
    !$acc parallel loop async
    do i = 1, this%largest()
      !$acc atomic
      counts(1) = counts(1) + 1
    end do
    !$acc parallel loop wait
    do i = this%edge%counted(), 2*this%scaled(by)
      !$acc atomic
      counts(2) = counts(2) + 1
    end do
    !$acc kernels
    !$acc loop independent
    do i = 1, this%ask()
      !$acc atomic
      counts(3) = counts(3) + 1
    end do
    !$acc loop independent
    do i = 1, this%scaled(5)
      !$acc atomic
      counts(4) = counts(4) + 1
    end do
    !$acc end kernels
    !$acc end data
    !$acc end data
    if (any(counts /= [37, 6, 4, 16]) .or. this%asked /= 1) error stop 3
  end subroutine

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
  type(bag) :: three
  integer :: a(8, 8), total
  a = 0
  call fill(one, a, total)
  if (sum(a) /= 50 .or. total /= 15) error stop 1
  a = 0
  two%extents = [4, 3]
  call fill(two, a, total)
  if (sum(a) /= 198 .or. total /= 15) error stop 2
  three%sizes = [1, 2, 3]
  allocate (three%edge)
  call newer(three)
  print '(a)', 'ok'
end program
