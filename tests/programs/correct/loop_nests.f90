! `collapse` and `tile` on nests that are tight, loose, triangular or branching.
program loop_nests
  implicit none
  integer, parameter :: depth = 3
  integer :: a(4, 3, 5), seen(5), i, j, k, n, s
  n = 4; a = 0; seen = 0; s = 0
  !$acc parallel loop collapse(depth) copy(a)
  do k = 1, size(a, 3); do j = 3, 1, -1; do i = 1, n
    if (i == 2) cycle
    select case (j)
    case (2); a(i, j, k) = 2
    case default; a(i, j, k) = 1
    end select
  end do; end do; end do
  !$acc end parallel
  if (sum(a) /= 60) error stop 1

  !$acc parallel loop collapse(force:3) private(n) copy(a, seen)
  do k = 1, 5
    seen(k) = seen(k) + 1
    do j = 1, 3
      n = j + 1
      do i = 1, n
        a(i, j, k) = a(i, j, k) + 10
      end do
    end do
  end do
  if (sum(a) /= 510 .or. any(seen /= 1)) error stop 2

  !$acc kernels loop independent tile(2, *) reduction(+:s)
  do j = 1, 6
    do i = 1, j
      s = s + 1
    end do
  end do
  !$acc end kernels loop
  if (s /= 21) error stop 3
  print '(a)', 'ok'
end program
