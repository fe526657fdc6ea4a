! The result is never copied back.
program copyin_only
  implicit none
  integer :: v(8), i
  v = 0
  !$acc parallel loop copyin(v)
  do i = 1, 8
    v(i) = i
  end do
  print *, v ! expect: stale-host
end program
