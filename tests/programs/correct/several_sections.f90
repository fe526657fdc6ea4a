! One directive may name several sections of an array, and a region may use arrays that are interleaved.
program several_sections
  implicit none
  integer, parameter :: n = 1000
  type field
    integer, allocatable :: levels(:, :)
  end type field
  type(field) :: f
  integer :: a(n, 2), rows(2, n), sums(-1:4), w(8), scratch(8), i

  sums = 3
  !$acc parallel loop reduction(+:sums(3), sums(0))
  do i = 1, n
    sums(3) = sums(3) + 1
    sums(0) = sums(0) + 2
  end do
  if (any(sums /= [3, 2*n + 3, 3, 3, n + 3, 3])) error stop 1

  w = [(i, i = 1, 8)]
  !$acc parallel loop firstprivate(w(1:2), w(7:8)) private(scratch(5:8))
  do i = 1, n
    scratch(5:8) = i
    a(i, 1) = w(2) + w(7) + scratch(8)
  end do
  !$acc parallel loop copyin(a(:, 1)) copyout(a(:, 2))
  do i = 1, n
    a(i, 2) = a(i, 1) - i
  end do
  if (any(a(:, 2) /= 9)) error stop 2

  call add_halo(a, 0)
  if (any(a(:, 2) /= 10)) error stop 3

  f%levels = a
  !$acc parallel loop copyin(f%levels(:, 2)) copyout(f%levels(:, 1))
  do i = 1, n
    f%levels(i, 1) = f%levels(i, 2)
  end do
  if (any(f%levels /= 10)) error stop 4

  rows = 1
  call add_index(rows(1, :), rows(2, :))
  if (any(rows(2, :) /= [(i + 1, i = 1, n)])) error stop 5

  w = 0
  call count_into(w, 8)
  if (w(1) /= n) error stop 6
  print '(a)', 'ok'
contains
  ! The optimiser must see that the loop and the reduction use the same copy of a dummy argument.
  subroutine count_into(counts, m)
    integer :: m, counts(m), i
    !$acc parallel reduction(+:counts(1))
    !$acc loop reduction(+:counts(1))
    do i = 1, n
      counts(1) = counts(1) + 1
    end do
    !$acc end parallel
  end subroutine count_into

  ! An empty section names no data, wherever its other subscripts point.
  subroutine add_halo(grid, width)
    integer :: grid(n, 2), width, i
    !$acc data copy(grid(:, 2))
    !$acc parallel loop copy(grid(1:width, 1), grid(:, 2))
    do i = 1, n
      grid(i, 2) = grid(i, 2) + 1
      if (i <= width) grid(i, 2) = grid(i, 2) + grid(i, 1)
    end do
    !$acc end data
  end subroutine add_halo

  subroutine add_index(from, to)
    integer :: from(:), to(:), i
    !$acc parallel loop
    do i = 1, n
      to(i) = from(i) + i
    end do
  end subroutine add_index
end program several_sections
