! A private pointer may be aimed at elements that do not follow each other.
program private_pointer_with_stride
  implicit none
  integer, target :: a(3, 40)
  integer, pointer :: p(:)
  integer :: i, j
  nullify (p)
  a = 0
  !$acc parallel loop gang private(p)
  do j = 1, 3
    p => a(j, 40:1:-1)
    !$acc loop vector
    do i = 1, 40
      p(i) = 100*j + i
    end do
  end do
  if (any(a /= reshape([((100*j + 41 - i, j=1, 3), i=1, 40)], [3, 40]))) error stop
  print '(a)', 'ok'
end program
