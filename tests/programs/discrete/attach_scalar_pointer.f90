! acc_attach of a scalar pointer component, as in a linked list.
program main
  use openacc
  implicit none
  type node
    integer :: value = 1
    type(node), pointer :: next => null()
  end type
  type(node), target :: first, second
  first%next => second
  call acc_copyin(first)
  call acc_copyin(second)
  call acc_attach(first%next)
  !$acc serial present(first)
  first%next%value = 4
  !$acc end serial
  if (second%value /= 1) error stop 'the kernel wrote to the host'
  call acc_detach(first%next)
  call acc_copyout(second)
  call acc_delete(first)
  if (second%value /= 4) error stop 2
  print '(a)', 'ok'
end program
