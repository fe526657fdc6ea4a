! Private pointers to derived types, and a private array of assumed rank.
! not on a GPU: a kernel cannot
program p
  implicit none
  type node
    integer :: k = 1
    real, allocatable :: w(:)
    type(node), pointer :: next => null()
  end type
  type(node), target :: nodes(8)
  type(node), pointer :: at => null(), some(:)
  class(node), pointer :: any_kind
  integer :: i, table(2, 3)
  some => nodes(2:3)
  any_kind => nodes(1)
  !$acc parallel loop private(at, some, any_kind) copy(nodes)
  do i = 1, 8
    at => nodes(i)
    some => nodes(i:i)
    any_kind => at
    at%k = i
    some(1)%k = some(1)%k + any_kind%k
  end do
  if (any(nodes%k /= [(2 * i, i = 1, 8)]) .or. associated(at) .or. size(some) /= 2) error stop 1
  table = 7
  call any_rank(table(:, 1:3:2))
  if (any(table /= 7)) error stop 2
  print '(a)', 'ok'
contains
  subroutine any_rank(x)
    integer :: x(..), total(8), j
    !$acc parallel loop firstprivate(x) copyout(total)
    do j = 1, 8
      select rank (x)
      rank (2)
        x(1, 1) = j
        total(j) = sum(x)
      end select
    end do
    if (any(total /= [(21 + j, j = 1, 8)])) error stop 3
  end
end
