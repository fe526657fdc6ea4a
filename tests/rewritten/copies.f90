! Private copies that flang's recipes get wrong, for a pass that runs without the repairs.
program copies
  implicit none
  integer, target :: grid(2, 3)
  integer, pointer :: column(:)
  integer, allocatable :: scratch(:)
  integer :: j
  column => grid(:, 1)
  allocate (scratch(4:5), source=3)
  !$acc parallel loop private(column) firstprivate(scratch) copyout(grid) if(command_argument_count() > 0)
  do j = 1, 3
    column => grid(:, j)
    column = scratch(5) * lbound(scratch, 1)
  end do
  if (sum(grid) /= 72) error stop 1
  print '(a)', 'ok'
end program
