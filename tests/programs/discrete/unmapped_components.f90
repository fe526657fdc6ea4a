! A construct uses allocatable components that no clause has mapped.
module parts
  implicit none
  type :: inner
    integer, allocatable :: v(:), scale
  end type
  type :: outer
    integer, allocatable :: mapped(:), input(:), output(:), never(:)
    type(inner), allocatable :: nested, missing
  end type
  type(inner) :: global
  !$acc declare create(global)
contains
  subroutine advance(this, other)
    class(outer), intent(inout), target :: this
    type(outer), intent(inout), optional :: other
    integer, pointer :: part(:)
    integer :: i
    part => this%input(3:4)
    !$acc parallel loop
    do i = 1, 100
      this%output(i) = this%mapped(i) + this%input(i) + part(1)
      associate (nested => this%nested)
        nested%v(i) = nested%scale*nested%v(i)
      end associate
      if (present(other)) other%output(i) = 0
      if (allocated(this%missing)) this%missing%v(i) = 0
      if (size(this%never) == 0) this%output(i) = 0
    end do
  end subroutine
end module

program unmapped_components
  use parts
  implicit none
  type(outer), target :: x
  integer :: i
  allocate (x%nested, x%output(100), x%never(5))
  x%mapped = [(1, i=1, 100)]
  x%input = [(i, i=1, 100)]
  x%nested%v = x%input
  x%nested%scale = 2
  !$acc enter data copyin(x%mapped)
  x%mapped = 1000
  call advance(x)
  if (any(x%output /= x%input + 4) .or. any(x%nested%v /= 2*x%input)) error stop 1

  global%v = x%input
  !$acc update device(global)
  !$acc data copyin(x)
  !$acc kernels async
  x%output = x%output - global%v
  !$acc end kernels
  !$acc wait
  !$acc end data
  if (any(x%output /= 4)) error stop 2
  !$acc exit data delete(x%mapped)
  print '(a)', 'ok'
end program
