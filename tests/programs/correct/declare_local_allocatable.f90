! Exercises declare create on a local allocatable, which is allocated by statement, by assignment and by move_alloc.
program declare_local_allocatable
  implicit none
  call work(3)
  call work(5)
  print '(a)', 'ok'
contains
  subroutine work(n)
    integer, intent(in) :: n
    integer, allocatable :: a(:), spare(:)
    !$acc declare create(a)
    integer :: i

    allocate(a(n), source=2)
    if (device_sum(a) /= 2*n) error stop 1
    a = [(i, i = 1, 100*n)]
    if (device_sum(a) /= 50*n*(100*n + 1)) error stop 2
    spare = [4, 5]
    call move_alloc(spare, a)
    if (device_sum(a) /= 9) error stop 3
  end subroutine work

  integer function device_sum(a) result(total)
    integer, intent(in) :: a(:)
    !$acc update device(a)
    !$acc serial present(a) copyout(total)
    total = sum(a)
    !$acc end serial
  end function device_sum
end program declare_local_allocatable
