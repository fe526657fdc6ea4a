! An assignment may call a final procedure or a component's defined assignment, whose effects keep a loop in order.
! not on a GPU: a kernel cannot
module tickets
  implicit none
  integer, parameter :: n = 4000
  integer :: issued = 0
  !$acc declare copyin(issued)
  type stub
    integer :: number
  contains
    final :: record
  end type stub
  type ticket
    integer :: number
  contains
    procedure :: issue
    generic :: assignment(=) => issue
  end type ticket
  type holder
    type(ticket) :: held
  end type holder
contains
  subroutine record(old)
    !$acc routine seq
    type(stub) :: old
    if (old%number == issued + 1) issued = old%number
  end subroutine record

  impure elemental subroutine issue(new, old)
    !$acc routine seq
    class(ticket), intent(inout) :: new
    class(ticket), intent(in) :: old
    issued = issued + 1
    new%number = issued + old%number
  end subroutine issue
end module tickets

program kernels_hidden_calls
  use tickets
  implicit none
  type(stub), save :: stubs(n), blanks(n)
  type(holder), save :: holders(n), empty(n)
  integer :: i

  stubs%number = [(i, i = 1, n)]
  blanks%number = 0
  empty%held%number = 0
  !$acc kernels
  do i = 1, n
    stubs(i) = blanks(i)
  end do
  do i = 1, n
    holders(i) = empty(i)
  end do
  !$acc end kernels
  if (any(holders%held%number /= [(n + i, i = 1, n)])) error stop 1
  print '(a)', 'ok'
end program kernels_hidden_calls
