! A clause names a variable that the statement before it has just stored.
program index_named_after_loop
  implicit none
  integer :: a(9), i, j, k
  i = 0
  !$acc enter data create(i, j)
  do j = 1, 9
    a(j) = j
  end do
  do j = 1, 6
    a(j) = a(j) + 1
  end do
  !$acc update device(i, j)
  if (j /= 7) error stop 1
  !$acc serial present(j) copyout(k)
  k = j
  !$acc end serial
  if (k /= 7) error stop 2
  !$acc exit data delete(i, j)
  do j = 1, 7
    a(j) = 1
  end do
  !$acc parallel loop private(i, j)
  do j = 1, 9
    a(j) = 2*a(j)
  end do
  if (sum(a) /= 48) error stop 3
  print '(a)', 'ok'
end program
