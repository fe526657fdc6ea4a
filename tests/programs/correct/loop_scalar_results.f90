! Scalars that a loop assigns keep their values for the code that reads them later.
program loop_scalar_results
  implicit none
  integer, parameter :: n = 1000
  integer :: a(n), i, j, pass, last, found, total

  ! The reader is in the other branch, on a later pass.
  last = 0
  do pass = 1, 2
    if (pass == 1) then
      !$acc kernels
      do i = 1, n
        last = i
        a(i) = last
      end do
      !$acc end kernels
    else if (last /= n) then
      error stop 1
    end if
  end do

  ! Only one iteration assigns it, and not the last.
  found = 0
  !$acc kernels loop independent
  do i = 1, n
    if (a(i) == 3) then
      found = i
      a(i) = -found
    end if
  end do
  if (found /= 3) error stop 2

  call number(a)
  if (any(a /= 1)) error stop 3

  ! Each gang needs the value in its own copy.
  !$acc parallel
  found = 0
  !$acc loop vector
  do i = 1, n
    if (i == 900) found = 7
  end do
  !$acc loop gang
  do i = 1, n
    a(i) = found
  end do
  !$acc end parallel
  if (any(a /= 7)) error stop 4

  ! The gangs combine into one variable, on the device too.
  total = 0
  !$acc parallel copy(total)
  !$acc loop gang
  do i = 1, 200*n
    !$acc loop seq reduction(+:total)
    do j = 1, a(1 + mod(i, n))
      total = total + 1
    end do
  end do
  !$acc end parallel
  if (total /= 1400*n) error stop 5
  print '(a)', 'ok'
contains
  subroutine number(values, scratch)
    integer, intent(out) :: values(n)
    integer, optional :: scratch
    integer :: k
    !$acc kernels loop independent
    do k = 1, n
      values(k) = 1
      if (present(scratch)) then
        scratch = k
        values(k) = scratch
      end if
    end do
  end subroutine number
end program loop_scalar_results
