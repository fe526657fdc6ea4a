! Parallel loops inside the sequential loops and branches of a construct with one gang.
program kernels_control_flow
  implicit none
  integer :: u(600), v(600), w(600), n, i, j, step, last, total, change
  integer, allocatable :: grown(:)
  n = 600 + command_argument_count()

  ! Each step needs all of the one before, and the index lives on after its loop.
  u = [(i, i=1, n)]
  !$acc kernels
  do step = 1, 3
    do i = 1, n
      v(i) = u(n + 1 - i) + step
    end do
    u(:n) = v(:n)
  end do
  last = step
  !$acc end kernels
  if (any(u /= [(n + 7 - i, i=1, n)]) .or. last /= 4) error stop 1

  ! The device has the newer bound, and the loop changes what gave it.
  last = 1
  u = 0
  !$acc data copyin(last) copy(u)
  !$acc kernels async(2)
  last = 3
  do step = last, 1, -1
    do j = 1, step
      w(:n) = u(n:1:-1)
      u(:n) = w(:n) + last
    end do
    last = last + 1
  end do
  !$acc end kernels
  !$acc wait
  !$acc end data
  if (any(u /= 22)) error stop 2

  ! A reduction decides when to stop.
  u = [(i, i=1, n)]
  change = 1
  total = 0
  !$acc kernels
  do while (change > 0)
    change = 0
    do i = 1, n
      change = max(change, u(i) - u(i)/8)
      u(i) = u(i)/8
    end do
    total = total + 1
    if (total > 9) error stop 3
  end do
  !$acc end kernels
  if (total /= 5 .or. any(u /= 0)) error stop 4

  !$acc kernels
  outer: do step = 1, 100
    select case (mod(step, 3))
    case (1)
      u(:n) = u(:n) + 1
      cycle
    case (2)
      do j = 1, 2
        u(:n) = 2*u(:n)
        if (u(n) > 50) exit outer
      end do
    end select
    u(1) = -step
  end do outer
  last = step
  !$acc end kernels
  if (last /= 8 .or. u(1) /= -20 .or. any(u(2:) /= 84)) error stop 5

  ! The sequential loop has a private array and a reduction.
  u = 1
  total = 5
  !$acc kernels
  !$acc loop seq private(w) reduction(+:total)
  do step = 1, 4
    do i = 1, n
      w(i) = u(i)*step
    end do
    !$acc loop reduction(+:total)
    do i = 1, n
      u(i) = w(n + 1 - i)
      total = total + u(i)
    end do
  end do
  !$acc end kernels
  if (total /= 5 + 33*n .or. any(u /= 24)) error stop 6

  ! No step at all, and a first one that is skipped.
  allocate (grown(n), source=1)
  !$acc kernels
  do step = 1, n - 600
    u(:n) = 0
    u(1) = u(2)
  end do
  do step = 1, 3
    if (step > 1) grown = grown + grown(1)
    grown(1) = step
  end do
  !$acc end kernels
  if (any(u /= 24) .or. grown(1) /= 3 .or. any(grown(2:) /= 4)) error stop 7
  print '(a)', 'ok'
end program
