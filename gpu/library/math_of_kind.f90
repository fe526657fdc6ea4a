! The body of a module of `math.f90`.

  interface
    pure real(wp) function fmod(x, y) bind(c, name='fmod'//c)
      import
      real(wp), value :: x, y
    end function
    pure real(wp) function log1p(x) bind(c, name='log1p'//c)
      import
      real(wp), value :: x
    end function
    pure real(wp) function ldexp(x, power) bind(c, name='ldexp'//c)
      import
      real(wp), value :: x
      integer(4), value :: power
    end function
    pure integer(4) function ilogb(x) bind(c, name='ilogb'//c)
      import
      real(wp), value :: x
    end function
  end interface

contains

  integer(4) function nearest_integer(x) bind(c, name='accolade_lround_i32_'//llvm)
    real(wp), value :: x
    nearest_integer = int(anint(x), 4)
  end function

  integer(8) function nearest_long(x) bind(c, name='accolade_lround_i64_'//llvm)
    real(wp), value :: x
    nearest_long = int(anint(x), 8)
  end function

  ! By squaring, with the same roundings as on the host.
  real(wp) function real_power(x, power) result(y) bind(c, name='accolade_powi_'//llvm//'_i32')
    real(wp), value :: x
    integer(4), value :: power
    integer(4) :: rest
    rest = abs(power)
    y = merge(x, 1.0_wp, btest(rest, 0))
    do while (shiftr(rest, 1) /= 0)
      rest = shiftr(rest, 1)
      x = x * x
      if (btest(rest, 0)) y = y * x
    end do
    if (power < 0) y = 1 / y
  end function

  real(wp) function remainder(a, p, file, line) bind(c, name=runtime//'ModReal'//bytes)
    real(wp), value :: a, p
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    remainder = fmod(a, p)
  end function

  real(wp) function modulus(a, p, file, line) bind(c, name=runtime//'ModuloReal'//bytes)
    real(wp), value :: a, p
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    modulus = fmod(a, p)
    if (modulus /= 0 .and. (modulus < 0 .neqv. p < 0)) modulus = modulus + p
  end function

  logical function is_finite(x)
    real(wp), value :: x
    is_finite = abs(x) <= huge(x)
  end function

  integer(4) function exponent_of(x) bind(c, name=runtime//'Exponent'//bytes//'_4')
    real(wp), value :: x
    exponent_of = merge(0, huge(0_4), x == 0)
    if (x /= 0 .and. is_finite(x)) exponent_of = ilogb(x) + 1
  end function

  integer(8) function long_exponent_of(x) bind(c, name=runtime//'Exponent'//bytes//'_8')
    real(wp), value :: x
    long_exponent_of = merge(int(exponent_of(x), 8), huge(0_8), is_finite(x))
  end function

  real(wp) function scaled(x, power) bind(c, name=runtime//'Scale'//bytes)
    real(wp), value :: x
    integer(8), value :: power
    scaled = ldexp(x, int(max(-9999_8, min(power, 9999_8)), 4))
  end function

  ! Here and below, `x - x` is the NaN that is due for an infinity or a NaN.
  real(wp) function fraction_of(x) bind(c, name=runtime//'Fraction'//bytes)
    real(wp), value :: x
    fraction_of = merge(ldexp(x, -exponent_of(x)), x - x, is_finite(x))
  end function

  real(wp) function with_exponent(x, power) bind(c, name=runtime//'SetExponent'//bytes)
    real(wp), value :: x
    integer(8), value :: power
    with_exponent = scaled(fraction_of(x), power)
  end function

  real(wp) function spacing_of(x) bind(c, name=runtime//'Spacing'//bytes)
    real(wp), value :: x
    spacing_of = merge(tiny(x), x - x, is_finite(x))
    if (x /= 0 .and. is_finite(x)) spacing_of = max(ldexp(1.0_wp, exponent_of(x) - digits(x)), tiny(x))
  end function

  real(wp) function reciprocal_spacing(x) bind(c, name=runtime//'RRSpacing'//bytes)
    real(wp), value :: x
    reciprocal_spacing = ldexp(abs(fraction_of(x)), digits(x))
  end function

  ! Where the product would lose digits and then underflow, Laplace's continued fraction converges quickly.
  real(wp) function scaled_erfc(x) bind(c, name=runtime//'ErfcScaled'//bytes)
    real(wp), value :: x
    real(wp) :: tail
    integer :: i
    if (x < 3) then
      scaled_erfc = exp(x * x) * erfc(x)
    else
      tail = x
      do i = 4 * precision(x), 1, -1
        tail = x + 0.5_wp * i / tail
      end do
      scaled_erfc = 1 / (sqrt(acos(-1.0_wp)) * tail)
    end if
  end function

  ! Smith's method, in which no square can overflow.
  complex(wp) function quotient(a, b, x, y) bind(c, name='__div'//libgcc//'3')
    real(wp), value :: a, b, x, y
    real(wp) :: ratio
    if (y == 0) then
      quotient = cmplx(a / x, b / x, wp)
    else if (abs(x) >= abs(y)) then
      ratio = y / x
      quotient = cmplx((a + b * ratio) / (x + y * ratio), (b - a * ratio) / (x + y * ratio), wp)
    else
      ratio = x / y
      quotient = cmplx((a * ratio + b) / (x * ratio + y), (b * ratio - a) / (x * ratio + y), wp)
    end if
  end function

  complex(wp) function long_power(z, power) result(w) bind(c, name=runtime//letter//'powk')
    complex(wp), value :: z
    integer(8), value :: power
    integer(8) :: rest
    rest = abs(power)
    w = merge(z, (1.0_wp, 0.0_wp), btest(rest, 0))
    do while (shiftr(rest, 1) /= 0)
      rest = shiftr(rest, 1)
      z = z * z
      if (btest(rest, 0)) w = w * z
    end do
    if (power < 0) w = quotient(1.0_wp, 0.0_wp, w%re, w%im)
  end function

  complex(wp) function integer_power(z, power) bind(c, name=runtime//letter//'powi')
    complex(wp), value :: z
    integer(4), value :: power
    integer_power = long_power(z, int(power, 8))
  end function

  complex(wp) function times_i(z)
    complex(wp), value :: z
    times_i = cmplx(-z%im, z%re, wp)
  end function

  real(wp) function cabs_of(z) bind(c, name='cabs'//c)
    complex(wp), value :: z
    cabs_of = hypot(z%re, z%im)
  end function

  complex(wp) function csqrt_of(z) bind(c, name='csqrt'//c)
    complex(wp), value :: z
    real(wp) :: larger
    larger = sqrt(abs(z%re) / 2 + cabs_of(z) / 2)
    if (larger == 0) then
      csqrt_of = cmplx(0, z%im, wp)
    else if (z%re >= 0) then
      csqrt_of = cmplx(larger, z%im / (2 * larger), wp)
    else
      csqrt_of = cmplx(abs(z%im) / (2 * larger), sign(larger, z%im), wp)
    end if
  end function

  complex(wp) function cexp_of(z) bind(c, name='cexp'//c)
    complex(wp), value :: z
    cexp_of = cmplx(exp(z%re) * cos(z%im), merge(z%im, exp(z%re) * sin(z%im), z%im == 0), wp)
  end function

  complex(wp) function clog_of(z) bind(c, name='clog'//c)
    complex(wp), value :: z
    real(wp) :: larger, smaller
    larger = max(abs(z%re), abs(z%im))
    smaller = min(abs(z%re), abs(z%im))
    if (larger > 0.7_wp .and. larger < 1.4_wp) then
      clog_of = cmplx(log1p((larger - 1) * (larger + 1) + smaller**2) / 2, atan2(z%im, z%re), wp)
    else
      clog_of = cmplx(log(cabs_of(z)), atan2(z%im, z%re), wp)
    end if
  end function

  complex(wp) function cpow_of(z, w) bind(c, name='cpow'//c)
    complex(wp), value :: z, w
    cpow_of = merge(1, 0, w == 0)
    if (z /= 0) cpow_of = cexp_of(w * clog_of(z))
  end function

  complex(wp) function csinh_of(z) bind(c, name='csinh'//c)
    complex(wp), value :: z
    csinh_of = cmplx(sinh(z%re) * cos(z%im), cosh(z%re) * sin(z%im), wp)
  end function

  complex(wp) function ccosh_of(z) bind(c, name='ccosh'//c)
    complex(wp), value :: z
    ccosh_of = cmplx(cosh(z%re) * cos(z%im), sinh(z%re) * sin(z%im), wp)
  end function

  ! This and the inverse functions follow Kahan's formulas, which keep their digits near zero and on the cuts.
  complex(wp) function ctanh_of(z) bind(c, name='ctanh'//c)
    complex(wp), value :: z
    real(wp) :: t, s, beta
    if (abs(z%re) > digits(t) / 2) then
      ctanh_of = cmplx(sign(1.0_wp, z%re), 2 * sin(2 * z%im) * exp(-2 * abs(z%re)), wp)
    else
      t = tan(z%im)
      s = sinh(z%re)
      beta = 1 + t * t
      ctanh_of = cmplx(beta * sqrt(1 + s * s) * s / (1 + beta * s * s), t / (1 + beta * s * s), wp)
    end if
  end function

  complex(wp) function csin_of(z) bind(c, name='csin'//c)
    complex(wp), value :: z
    csin_of = -times_i(csinh_of(times_i(z)))
  end function

  complex(wp) function ccos_of(z) bind(c, name='ccos'//c)
    complex(wp), value :: z
    ccos_of = ccosh_of(times_i(z))
  end function

  complex(wp) function ctan_of(z) bind(c, name='ctan'//c)
    complex(wp), value :: z
    ctan_of = -times_i(ctanh_of(times_i(z)))
  end function

  complex(wp) function casin_of(z) bind(c, name='casin'//c)
    complex(wp), value :: z
    complex(wp) :: u, v
    u = csqrt_of(cmplx(1 - z%re, -z%im, wp))
    v = csqrt_of(cmplx(1 + z%re, z%im, wp))
    casin_of = cmplx(atan2(z%re, u%re * v%re - u%im * v%im), asinh(u%re * v%im - u%im * v%re), wp)
  end function

  complex(wp) function cacos_of(z) bind(c, name='cacos'//c)
    complex(wp), value :: z
    complex(wp) :: u, v
    u = csqrt_of(cmplx(1 - z%re, -z%im, wp))
    v = csqrt_of(cmplx(1 + z%re, z%im, wp))
    cacos_of = cmplx(2 * atan2(u%re, v%re), asinh(v%re * u%im - v%im * u%re), wp)
  end function

  complex(wp) function cacosh_of(z) bind(c, name='cacosh'//c)
    complex(wp), value :: z
    complex(wp) :: u, v
    u = csqrt_of(cmplx(z%re - 1, z%im, wp))
    v = csqrt_of(cmplx(z%re + 1, z%im, wp))
    cacosh_of = cmplx(asinh(u%re * v%re + u%im * v%im), 2 * atan2(u%im, v%re), wp)
  end function

  complex(wp) function catanh_of(z) bind(c, name='catanh'//c)
    complex(wp), value :: z
    real(wp) :: x
    x = abs(z%re)
    catanh_of = cmplx(sign(log1p(4 * x / ((1 - x)**2 + z%im**2)) / 4, z%re), atan2(2 * z%im, (1 - x) * (1 + x) - z%im**2) / 2, wp)
  end function

  complex(wp) function casinh_of(z) bind(c, name='casinh'//c)
    complex(wp), value :: z
    casinh_of = -times_i(casin_of(times_i(z)))
  end function

  complex(wp) function catan_of(z) bind(c, name='catan'//c)
    complex(wp), value :: z
    catan_of = -times_i(catanh_of(times_i(z)))
  end function
