! The numeric intrinsics give on the device what they give on the host, to a few units in the last place.
#define EVALUATE(name, wp) \
  subroutine name(x, y, i, reals, complexes, integers); \
    real(wp), value :: x, y; \
    integer, value :: i; \
    real(wp) :: reals(42); \
    complex(wp) :: complexes(21), z, w; \
    integer(8) :: integers(6); \
    z = cmplx(x, y, wp); \
    w = cmplx(y / 2, 1, wp); \
    reals = [sin(x), cos(x), tan(x), asin(x / 9), acos(x / 9), atan(x), atan2(x, y), sinh(x), cosh(x), tanh(x), asinh(x), \
      acosh(1 + abs(x)), atanh(x / 9), exp(x), log(abs(x)), log10(abs(x)), abs(x)**y, x**i, x**int(i, 8), 2**x, 10**x, \
      erf(x), erfc(x), erfc_scaled(abs(x)), gamma(x), log_gamma(abs(x)), hypot(x, y), mod(x, y), modulo(x, y), aint(x), \
      anint(x), fraction(x), nearest(x, y), rrspacing(x), scale(x, i), set_exponent(x, i), spacing(x), sign(x, y), \
      abs(z), sind(x), real(2, wp)**i, sqrt(abs(x))]; \
    complexes = [z / w, w / z, z**w, z**i, z**int(i, 8), sqrt(z), exp(z), log(z), sin(z), cos(z), tan(z), sinh(z), cosh(z), \
      tanh(z), asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z), z**y]; \
    integers = [integer(8) :: nint(x), nint(1e9 * x, 8), floor(x), ceiling(x), exponent(x), i**abs(i)];
module intrinsics
  implicit none
contains
  EVALUATE(single, 4)
    continue
  end subroutine
  EVALUATE(double, 8)
    continue
  end subroutine
end module

program library_math
  use intrinsics
  implicit none
  !$acc routine(single) seq
  !$acc routine(double) seq
  integer, parameter :: n = 6
  real(8) :: x(n) = [0.3d0, -2.5d0, 7.25d0, 1d-4, -0.9d0, 1.5d0], y(n) = [0.8d0, 0.7d0, -3d0, 2d-4, -0.45d0, -1d-3]
  real(4) :: reals_4(42, 0:n)
  real(8) :: reals_8(42, 0:n)
  complex(4) :: complexes_4(21, 0:n)
  complex(8) :: complexes_8(21, 0:n)
  integer(8) :: integers(6, 2, 0:n)
  integer :: i
  !$acc parallel loop
  do i = 1, n
    call single(real(x(i)), real(y(i)), i - 3, reals_4(:, i), complexes_4(:, i), integers(:, 1, i))
    call double(x(i), y(i), i - 3, reals_8(:, i), complexes_8(:, i), integers(:, 2, i))
  end do
  do i = 1, n
    call single(real(x(i)), real(y(i)), i - 3, reals_4(:, 0), complexes_4(:, 0), integers(:, 1, 0))
    call double(x(i), y(i), i - 3, reals_8(:, 0), complexes_8(:, 0), integers(:, 2, 0))
    call expect('real(4)', abs(reals_4(:, i) - reals_4(:, 0)) <= 32 * epsilon(0.0_4) * abs(reals_4(:, 0)))
    call expect('real(8)', abs(reals_8(:, i) - reals_8(:, 0)) <= 32 * epsilon(0.0_8) * abs(reals_8(:, 0)))
    call expect('complex(4)', abs(complexes_4(:, i) - complexes_4(:, 0)) <= 32 * epsilon(0.0_4) * abs(complexes_4(:, 0)))
    call expect('complex(8)', abs(complexes_8(:, i) - complexes_8(:, 0)) <= 32 * epsilon(0.0_8) * abs(complexes_8(:, 0)))
    call expect('integer', all(integers(:, :, i) == integers(:, :, 0), 2))
  end do
  print '(a)', 'ok'
contains
  subroutine expect(what, agree)
    character(*) :: what
    logical :: agree(:)
    if (all(agree)) return
    print *, what, ' result', findloc(agree, .false.), 'differs for input', i
    error stop
  end subroutine
end program
