! After a `do` loop in a construct, its variable has the value that Fortran gives it.
program loop_final_value
  implicit none
  integer, parameter :: n = 600
  integer :: a(0:9, n), j, k

  a = 0
  !$acc parallel loop
  do j = 1, n
    do k = 1, mod(j, 9)
      a(k, j) = 1
    end do
    a(0, j) = k
  end do
  if (any(a(0, :) /= [(mod(j, 9) + 1, j = 1, n)])) error stop 1

  !$acc kernels
  do j = 1, n
    do k = 9, 2, -3
      a(k, j) = 2
    end do
    a(k, j) = -j
  end do
  a(1, 1) = j
  !$acc end kernels
  if (a(1, 1) /= n + 1 .or. any(a(0, :) /= [(-j, j = 1, n)])) error stop 2
  print '(a)', 'ok'
end program loop_final_value
