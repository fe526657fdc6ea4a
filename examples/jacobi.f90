! Relaxes a plate whose top edge is hot, until no point changes by a hundredth of a degree.
program jacobi
  implicit none
  integer, parameter :: n = 256
  real :: t(n, n), next(n, n), change
  integer :: i, j, step

  t = 0
  t(:, 1) = 100

  !$acc data copy(t) create(next)
  do step = 1, 10000
    change = 0
    !$acc parallel loop collapse(2) reduction(max:change)
    do j = 2, n - 1
      do i = 2, n - 1
        next(i, j) = (t(i - 1, j) + t(i + 1, j) + t(i, j - 1) + t(i, j + 1)) / 4
        change = max(change, abs(next(i, j) - t(i, j)))
      end do
    end do
    !$acc parallel loop collapse(2)
    do j = 2, n - 1
      do i = 2, n - 1
        t(i, j) = next(i, j)
      end do
    end do
    if (change < 0.01) exit
  end do
  !$acc end data

  print '(a, i0, a, f0.1)', 'settled after ', step, ' steps; just inside the hot edge it is ', t(n / 2, 2)
end program
