! Loops in kernels give their sequential results, whether or not the analysis lets them run in parallel.
program kernels_dependences
  implicit none
  integer, parameter :: n = 20000
  integer, target :: a(n)
  integer, pointer :: shifted(:)
  integer :: b(n), grid(600, 50), i, j, t, total, last, found

  !$acc kernels
  do i = 1, n
    t = 2*i
    a(i) = t
  end do
  last = t
  do i = 2, n
    a(i) = a(i - 1) + 1
  end do
  total = 0
  do i = 1, n
    total = total + a(i)
    if (a(i) < 100) found = i
  end do
  !$acc end kernels
  if (last /= 2*n .or. a(n) /= n + 1 .or. total /= n*(n + 1)/2 + n .or. found /= 98) error stop 1

  shifted => a(2:)
  !$acc kernels copy(a)
  do i = 1, n - 1
    shifted(i) = a(i) + 2
  end do
  !$acc end kernels
  if (a(n) /= 2*n) error stop 2

  grid = 1
  !$acc kernels
  do j = 2, 50
    do i = 1, 600 - 500*mod(j, 2)
      grid(i, j) = grid(i, j - 1) + i
    end do
  end do
  !$acc end kernels
  if (any(grid(:, 50) /= [(1 + merge(49, 1, i <= 100)*i, i = 1, 600)])) error stop 3

  !$acc kernels loop independent
  do i = 1, n
    t = i
    do j = 1, 50
      t = t + j
    end do
    b(i) = t
  end do
  if (any(b /= [(i + 1275, i = 1, n)])) error stop 4
  print '(a)', 'ok'
end program kernels_dependences
