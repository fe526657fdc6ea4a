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
contains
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
  allocate (x)
  allocate (x%v(100), x%nested%p(100))
  x%v = 1
  x%nested%p = 0
  !$acc enter data copyin(x%v, x%nested%p)
  call advance(x)
  !$acc kernels
  x%v(:) = 2*x%v
  !$acc end kernels
  !$acc exit data copyout(x%v, x%nested%p)
  if (any(x%v /= 4) .or. any(x%nested%p /= 2)) error stop 1
  print '(a)', 'ok'
end program
