! The lanes of a gang share the results, `value` arguments and local variables of a parallel routine.
module routines
  implicit none
  integer, parameter :: n = 64
  type :: row
    integer :: v(n), k
  end type
contains
  function ramp(length)
    !$acc routine vector
    integer :: length, ramp(length), i
    !$acc loop vector
    do i = 1, length
      ramp(i) = i
    end do
  end function
  function flat(length)
    !$acc routine seq
    integer :: length, flat(length)
    flat = length
  end function
  function letters(length)
    !$acc routine vector
    integer :: length, i
    character(length) :: letters
    !$acc loop vector
    do i = 1, length
      letters(i:i) = achar(64 + i)
    end do
  end function
  integer function greatest(x)
    !$acc routine vector
    integer :: x(:), i
    greatest = 0
    !$acc loop vector reduction(max:greatest)
    do i = 1, size(x)
      greatest = max(greatest, x(i))
    end do
  end function
  subroutine add_mirrored(own, to, more)
    !$acc routine vector
    type(row), value :: own
    integer, optional, value :: more
    integer :: to(n), i
    if (present(more)) more = more + own%k
    !$acc loop vector
    do i = 1, n
      own%v(i) = own%v(i) + more
    end do
    !$acc loop vector
    do i = 1, n
      to(i) = to(i) + own%v(n + 1 - i)
    end do
  end subroutine
  recursive subroutine add_levels(to, depth)
    !$acc routine vector
    integer :: to(n), depth, kept(n), i
    if (depth == 0) return
    !$acc loop vector
    do i = 1, n
      kept(i) = depth*i
    end do
    call add_levels(to, depth - 1)
    !$acc loop vector
    do i = 1, n
      to(i) = to(i) + kept(n + 1 - i)
    end do
  end subroutine
  subroutine everything(a, j)
    !$acc routine vector
    integer :: a(n), j, i
    a = j*ramp(n) + cshift(ramp(n), 1)*greatest(flat(j)) + greatest(2*ramp(j))
    call add_mirrored(row(ramp(n), j), a, 2*j)
    call add_levels(a, 3)
    associate (z => ramp(n))
      !$acc loop vector
      do i = 1, n
        a(i) = a(i) + z(n + 1 - i)
      end do
    end associate
    a(1) = index('ABC'//letters(4), letters(j + 2))
  end subroutine
end module

program temporaries_of_parallel_routines
  use routines
  implicit none
  integer :: a(n, 3), i, j
  !$acc parallel loop gang copyout(a)
  do j = 1, 3
    call everything(a(:, j), j)
  end do
  if (any(a(1, :) /= [1, 4, 0])) error stop 1
  do j = 1, 3
    if (any(a(2:, j) /= [(j*(i + mod(i, n) + 1 + 5) + 8*(n + 1 - i), i=2, n)])) error stop 2
  end do
  print '(a)', 'ok'
end program
