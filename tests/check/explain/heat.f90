program heat
  implicit none
  integer, parameter :: n = 1000
  real(8) :: u(n), next(n), source(n), running(n), rate, total
  integer :: i, step

  u = 0
  source = 1
  rate = 0.25
  !$acc enter data copyin(source)
  do step = 1, 500
    !$acc parallel loop copyin(source) copy(next)
    do i = 2, n - 1
      next(i) = u(i) + rate * (u(i - 1) - 2 * u(i) + u(i + 1)) + source(i)
    end do
    !$acc kernels
    u(2:n - 1) = next(2:n - 1)
    !$acc end kernels
    if (mod(step, 100) == 0) print *, u(n / 2)
  end do
  !$acc exit data delete(source)

  total = 0
  !$acc data copyin(u) create(running)
  !$acc kernels
  running(1) = u(1)
  do i = 2, n
    running(i) = running(i - 1) + u(i)
  end do
  !$acc end kernels
  !$acc update self(running(n:n))
  !$acc parallel loop reduction(+:total)
  do i = 1, n
    total = total + u(i)
  end do
  !$acc end data
  print *, running(n), total
end program
