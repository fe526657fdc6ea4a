! Data directives do nothing in a routine that runs on the device.
module m
contains
  subroutine double(a, n)
    !$acc routine seq
    integer :: n, a(n), work(n)
    integer, allocatable :: more(:)
    !$acc declare present(a) create(work, more)
    allocate (more(n))
    !$acc data present(a) copy(n)
    work = a
    more = a
    a = work + more
    !$acc end data
    deallocate (more)
  end
end
program p
  use m
  integer :: a(4, 32)
  a = 1
  !$acc parallel loop copy(a)
  do i = 1, 32
    call double(a(:, i), 4)
  end do
  if (any(a /= 2)) error stop 1
  print '(a)', 'ok'
end
