! After a `do` loop in a construct or routine, its variable has the value that Fortran gives it.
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

  a(1:9, :) = spread([(k, k = 1, 9)], 2, n)
  !$acc parallel loop
  do j = 1, n
    !$acc loop seq
    do k = 1, 9
      if (a(k, j) == mod(j, 10)) exit
    end do
    a(0, j) = k
  end do
  if (any(a(0, :) /= [(modulo(j - 1, 10) + 1, j = 1, n)])) error stop 3

  !$acc parallel loop private(k)
  do j = 1, n
    call find(a(1:9, j), mod(j, 10), k)
    a(0, j) = a(0, j) - k + past_the_end(a(1:9, j))
  end do
  if (any(a(0, :) /= 10)) error stop 4
  print '(a)', 'ok'
contains
  subroutine find(values, wanted, position)
    !$acc routine seq
    integer, intent(in) :: values(9), wanted
    integer, intent(out) :: position
    !$acc loop seq
    do position = 1, 9
      if (values(position) == wanted) exit
    end do
  end subroutine find

  integer function past_the_end(values)
    !$acc routine seq
    integer :: values(9), i
    !$acc loop seq
    do i = 1, 9
      values(i) = 0
    end do
    past_the_end = i
  end function past_the_end
end program loop_final_value
