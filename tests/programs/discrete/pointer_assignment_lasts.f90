! Pointer assignment on the device lasts for an attached component, and never reaches the host.
program p
  implicit none
  type pair
    integer, pointer :: x(:), y(:)
  end type
  type(pair) :: s
  integer, pointer :: t(:) => null(), own(:)
  integer :: first
  allocate (s%x(4), own(4), source=1)
  allocate (s%y(4), source=2)
  !$acc enter data copyin(s, s%x, s%y)
  !$acc serial present(s%x, s%y) copy(own)
  t => s%x; s%x => s%y; s%y => t
  own => t
  !$acc end serial
  if (associated(t) .or. s%x(1) /= 1 .or. associated(own, s%x)) error stop 1
  !$acc serial present(s) copyout(first)
  first = s%x(1)
  !$acc end serial
  if (first /= 2) error stop 2
  !$acc serial present(s%y) copyout(first)
  first = s%y(1)
  !$acc end serial
  if (first /= 1) error stop 3
  !$acc exit data delete(s%x, s%y, s)
  deallocate (own)
  print '(a)', 'ok'
end
