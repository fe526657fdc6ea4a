! Private sections, masks under a loop directive, and branching loops with a variable step.
program private_sections
  implicit none
  integer, parameter :: n = 4000
  integer :: w(-2:9), sums(n), hits(n), i, step

  w = 7
  !$acc parallel loop private(w(1:4)) copyout(sums)
  do i = 1, n
    w(1:4) = i
    sums(i) = sum(w(1:4))
  end do
  if (any(w /= 7) .or. any(sums /= [(4*i, i = 1, n)])) error stop 1
  call add_head(w, 3)
  if (any(w /= 7) .or. any(sums /= [(i + 14, i = 1, n)])) error stop 2

  hits = 0
  !$acc parallel loop
  do concurrent (i = 1:n, &
                 mod(i, 3) == 0)
    hits(i) = 1
  end do
  step = -3
  !$acc parallel loop
  do i = n, 1, step
    select case (mod(i, 2))
    case (0)
      hits(i) = hits(i) + 10
    end select
  end do
  if (any(hits /= [(merge(1, 0, mod(i, 3) == 0) + merge(10, 0, mod(i, 6) == 4), i = 1, n)])) error stop 3
  print '(a)', 'ok'
contains
  subroutine add_head(v, m)
    integer :: v(0:), m, i
    !$acc parallel loop firstprivate(v(1:m)) copyout(sums)
    do i = 1, n
      v(1) = i
      sums(i) = sum(v(1:m))
    end do
  end subroutine add_head
end program private_sections
