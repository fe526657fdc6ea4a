! A scalar is not first-private if the construct's own clause names its common block.
program p
  integer :: n, a(4)
  common /blk/ n, a
  n = 1
  a = 0
  !$acc parallel num_gangs(1) copy(/blk/)
  n = n + 1
  a = n
  !$acc end parallel
  if (n /= 2 .or. any(a /= 2)) error stop 1
  print '(a)', 'ok'
end
