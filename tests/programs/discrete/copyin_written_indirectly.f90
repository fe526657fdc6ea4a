! However a region comes to write its `copyin` data, the host's stays as it was.
! not on a GPU: which is not on the GPU
module m
  implicit none
  integer :: global(4) = 1
  type box
    integer, allocatable :: x(:), y(:)
  end type
contains
  subroutine clear_global()
    !$acc routine seq
    global = 0
  end
  subroutine clear(a)
    !$acc routine seq
    integer :: a(4)
    a = 0
  end
end
program p
  use m
  implicit none
  integer, target :: aimed(4) = 1
  integer, pointer :: q(:)
  integer :: passed(4), masked(4), renamed(4), indexed(4), left(4), right(4), counter
  type(box) :: b
  equivalence (left, right)
  passed = 1; masked = 1; renamed = 1; indexed = 1; left = 1; counter = 1
  b = box([1, 1], [1, 1])
  q => aimed
  !$acc serial copyin(global, passed)
  call clear_global()
  call clear(passed)
  !$acc end serial
  associate (other => renamed(2:3))
    !$acc serial copyin(aimed, masked, renamed, indexed, left, counter, b%x) copy(b%y) present(q, other, right)
    q = 0
    where (masked > 0) masked = 0
    other = 0
    indexed([1, 3]) = 0
    right = 0
    !$acc atomic
    counter = counter + 1
    b%x = 0
    b%y = b%x + 5
    !$acc end serial
  end associate
  if (any([global, passed, aimed, masked, renamed, indexed, left, counter, b%x] /= 1) .or. any(b%y /= 5)) error stop 1
  print '(a)', 'ok'
end
