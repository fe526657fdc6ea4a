! Parallel loops under the conditions of a `kernels` construct, which change what those conditions read.
module branches
  implicit none
contains
  subroutine step(a, b, n, way, total, extra)
    integer, intent(in) :: n
    integer, intent(inout) :: a(n), b(n), way, total
    integer, intent(in), optional :: extra(:)
    integer, allocatable :: missing
    integer :: i, last
    !$acc kernels
    if (a(1) == 0) then
      a = 1
      last = n - a(2)
      do i = 1, last
        b(i) = a(i) + i
      end do
      if (way == 1) then
        way = 2
        do i = 1, n
          total = total + b(i)
        end do
      else if (way == 2) then
        b = b(2)*a
      end if
    else
      if (present(extra)) then
        if (extra(1) > 0) a = a + extra
      end if
      b = -b
    end if
    if (allocated(missing)) then
      do i = 1, n
        missing = missing + a(i)
      end do
    end if
    total = total + a(n)
    !$acc end kernels
  end subroutine
end module

program kernels_branches
  use branches
  implicit none
  integer, parameter :: n = 300
  integer :: a(n), b(n), way, total
  a = 0; b = 0; way = 1; total = 0
  call step(a, b, n, way, total)
  if (way /= 2 .or. total /= n*(n + 1)/2 .or. b(n) /= 0) error stop 1
  call step(a, b, n, way, total)
  if (any(a /= 1) .or. b(5) /= -6) error stop 2
  call step(a, b, n, way, total, spread(4, 1, n))
  if (any(a /= 5) .or. b(5) /= 6) error stop 3
  a = 0
  call step(a, b, n, way, total)
  if (any(b /= 3) .or. total /= n*(n + 1)/2 + 7) error stop 4
  print '(a)', 'ok'
end program
