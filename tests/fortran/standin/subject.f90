! Code of many kinds, which must give the same bits on the host and on the stand-in.
subroutine subject(seed, out) bind(c)
  implicit none
  integer, value :: seed
  integer :: out(16), table(7 + mod(seed, 5)), i
  integer(1) :: byte
  integer(2) :: short
  integer(8) :: long
  integer(16) :: wide
  real :: x, single
  real(8) :: y, double
  integer :: single_bits, double_bits(2)
  equivalence (single, single_bits), (double, double_bits)
  complex :: z
  type pair
    real(8) :: weight
    integer(2) :: tag(3)
  end type
  type(pair) :: p
  procedure(twice), pointer :: chosen

  long = (seed - 40) * 2654435761_8
  wide = int(long, 16) * long * long + long
  byte = int(long, 1); short = int(long / 7, 2)
  x = real(long) / 4096; y = long / 3d0
  do i = 1, size(table)
    table(i) = ieor(seed * i, ishft(seed, 3 - i))
  end do
  z = cmplx(seed, 3) * cmplx(2, -seed)
  p%weight = y; p%tag(1) = short; p%tag(2) = 2; p%tag(3) = byte
  p = scaled(p)
  chosen => twice
  if (mod(seed, 3) == 0) chosen => fibonacci
  out(1) = byte / 3_1 + mod(short, 11_2) + max(byte, -5_1) + abs(short / 2_2)
  out(2) = int(long / (seed + 1) + modulo(long, 13_8 + seed))
  out(3) = popcnt(long) + 64 * leadz(seed) + 4096 * trailz(long) + ishftc(seed, 29) + ibits(seed, 2, 3)
  out(4) = int(shifta(wide, 70)) + int(wide / (seed + 3))
  single = sign(sqrt(abs(x)), -x) / 3; double = min(y, 1d9) / 7 - aint(y / 1024)
  out(5) = single_bits
  out(6:7) = double_bits
  out(8) = floor(x / 1000) + ceiling(y / 1d6)
  out(9) = sum(table) + maxval(table) + table(1 + mod(seed, 7)) + count(table > 50)
  out(10) = int(real(z) - aimag(z))
  out(11) = int(p%weight / 1d4) + sum(p%tag)
  out(12) = chosen(mod(seed, 11))
  single = real(y)
  out(13) = single_bits
  select case (mod(seed, 8))
  case (0); out(14) = seed**3
  case (1); out(15) = -seed
  case (2); out(16) = 7
  case (3); out(14) = fibonacci(5)
  case (4); out(15) = seed / 3
  case (5); out(16) = merge(1, 2, x > y)
  end select
contains
  type(pair) function scaled(old)
    type(pair), value :: old
    scaled = old
    scaled%weight = 2 * old%weight; scaled%tag(1) = old%tag(3)
  end
  integer function twice(n)
    integer, value :: n
    twice = 2 * n
  end
  recursive integer function fibonacci(n) result(f)
    integer, value :: n
    f = n
    if (n > 1) f = fibonacci(n - 1) + fibonacci(n - 2)
  end
end
