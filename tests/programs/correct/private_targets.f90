! The optimiser must see that a construct and its reduction use the same copy of a `target`.
program private_targets
  implicit none
  integer, target :: counts(4)

  counts = 1
  call count_into(counts)
  if (any(counts /= [1, 101, 1, 1])) error stop 1
  print '(a)', 'ok'
contains
  subroutine count_into(x)
    integer, target :: x(0:3)
    integer :: i
    !$acc parallel reduction(+:x)
    !$acc loop reduction(+:x)
    do i = 1, 100
      x(1) = x(1) + 1
    end do
    !$acc end parallel
  end subroutine count_into
end program private_targets
