! An input statement makes the host's copy the newest, even if it reads the values that were there before.
program input_overwrites
  implicit none
  character(len=16) :: line = '1 2 3 4 5'
  integer :: a(3), count
  real :: scale

  read (line, *) a, count, scale
  !$acc data copyin(a, count, scale)
  !$acc kernels
  a = 0
  count = 0
  scale = 0
  !$acc end kernels
  read (line, *) a, count, scale
  if (sum(a) + count + nint(scale) /= 15) error stop 1
  !$acc end data
  print '(a)', 'ok'
end program input_overwrites
