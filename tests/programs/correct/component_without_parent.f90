! Components are mapped alone, and each construct copies their parents implicitly.
module parts
  implicit none
  type :: base
    integer, allocatable :: v(:)
  end type
  type :: inner
    integer, pointer :: p(:) => null()
  end type
  type, extends(base) :: whole
    integer :: step = 1
    type(inner) :: nested
  end type
  type :: grid
    character(3) :: name = 'abc'
    type(base) :: cells(0:1, 2:4)
  end type
contains
  subroutine raise(this, i)
    !$acc routine seq
    type(whole), intent(inout) :: this
    integer, value :: i
    this%v(i) = this%v(i) + 1
  end subroutine

  subroutine elements
    type(grid) :: g(3)
    integer :: i, k
    do k = 1, 3
      g(k)%cells(1, 4)%v = [(k, i=1, 10)]
      g(k)%cells(0, 2)%v = [7]
      !$acc enter data copyin(g(k)%cells(1, 4)%v)
    end do
    !$acc parallel loop collapse(2) async(1)
    do k = 1, 3
      do i = 1, 10
        g(k)%cells(1, 4)%v(i) = g(k)%cells(1, 4)%v(i) + i
        if (i == 1) g(k)%name = 'xyz'
      end do
    end do
    !$acc wait
    do k = 1, 3
      !$acc exit data copyout(g(k)%cells(1, 4)%v)
      if (sum(g(k)%cells(1, 4)%v) /= 55 + 10*k .or. g(k)%cells(0, 2)%v(1) /= 7 .or. g(k)%name /= 'xyz') error stop 2
    end do
  end subroutine

  subroutine advance(this, other)
    class(whole), intent(inout) :: this
    type(whole), intent(inout), optional :: other
    integer :: i
    !$acc parallel loop
    do i = 1, 100
      this%v(i) = this%v(i) + this%step
      this%nested%p(i) = this%nested%p(i) + this%base%v(i)
      if (present(other)) other%v(i) = 0
    end do
  end subroutine
end module

program component_without_parent
  use parts
  implicit none
  type(whole), allocatable :: x
  integer :: i
  allocate (x)
  allocate (x%v(100), x%nested%p(100))
  x%v = 1
  x%nested%p = 0
  !$acc enter data copyin(x%v, x%nested%p)
  call advance(x)
  !$acc kernels
  x%v(:) = 2*x%v
  !$acc end kernels
  !$acc parallel loop
  do i = 1, 100
    call raise(x, i)
  end do
  !$acc exit data copyout(x%v, x%nested%p)
  if (any(x%v /= 5) .or. any(x%nested%p /= 2)) error stop 1
  call elements
  print '(a)', 'ok'
end program
