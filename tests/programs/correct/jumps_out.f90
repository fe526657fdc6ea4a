! Jumps out of loops and data constructs, in the shapes that old code has.
module jumping
  implicit none
contains
  subroutine bump(v, stop_at)
    integer :: v(4), stop_at, step
    !$acc data copy(v)
    steps: do step = 1, 5
      !$acc data present(v)
      if (step == stop_at) return
      if (step == 2) cycle steps
      if (step == 4) go to 90
      !$acc kernels
      v = v + 1
      !$acc end kernels
      !$acc end data
    end do steps
    !$acc end data
    error stop 'the jump was lost'
90  v = 10 * v
  end subroutine

  subroutine skip(v, n)
    integer :: v(4), n, round
    do round = 1, 3
      !$acc data copy(v)
      !$acc kernels
      v = v + 1
      !$acc end kernels
      if (round == 1) cycle
      !$acc data present(v)
      if (round == n) go to 20
      !$acc end data
      !$acc end data
      v = 2 * v
20    continue
    end do
  end subroutine
end module

program jumps_out
  use jumping
  implicit none
  integer :: a(4), first(6), grid(3, 4), i, j, k, tries
  a = 0
  call bump(a, 3)
  if (any(a /= 1)) error stop 1
  call bump(a, 0)
  if (any(a /= 30)) error stop 2
  call skip(a, 3)
  if (any(a /= 65)) error stop 7

  !$acc parallel loop gang copyout(first)
  rows: do i = 1, 6
    first(i) = 0
    do j = 1, 5
      !$acc loop seq
      do k = 1, 5
        if (j * k == i + 4) then
          first(i) = 10 * j + k
          cycle rows
        end if
        if (k > 10) stop 3
      end do
    end do
    first(i) = -1
  end do rows
  if (any(first /= [15, 23, -1, 24, 33, 25])) error stop 4

  !$acc kernels copyout(grid, tries)
  tries = 0
5 do 10 j = 1, 4
    do 10 i = 1, 3
10    grid(i, j) = i + j + tries
  tries = tries + 1; if (tries < 3) go to 5
  do i = 1, 3
    if (grid(i, 1) > 4) exit
  end do
  tries = tries + 10 * i
  !$acc end kernels
  if (sum(grid) /= 78 .or. tries /= 23) error stop 5

  !$acc serial copyout(k)
  k = 0
  !$acc loop seq private(j)
  do while (k < 7)
    j = k + 2
    k = j
  end do
  !$acc loop seq
  do
    k = k + 1
    if (k > 9) exit
  end do
  !$acc end serial
  if (k /= 10) error stop 6
  print '(a)', 'ok'
end program
