! Variables that overlap have one copy on the device, whichever the region names first.
program p
  real :: a(8), tail(6)
  equivalence (a(5), tail)
  a = 0
  tail = 0
  !$acc serial
  tail(1) = 1
  a(1) = a(5) + 1
  tail(6) = a(1)
  !$acc end serial
  if (a(1) /= 2 .or. a(5) /= 1 .or. tail(6) /= 2) error stop 1
  print '(a)', 'ok'
end
