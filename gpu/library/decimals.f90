! The exact decimal digits of a real number.
module decimals
  use memory
  implicit none
  private
  public :: decimal, digit, expand, shorten, round

  ! The number 0.DIGITS times ten to the `power`. Zero has no digits, and a double at most 767.
  type :: decimal
    integer :: count, power
    integer(1) :: digits(783)
  end type

contains

  ! Zero before the first digit and after the last.
  integer function digit(number, position)
    type(decimal), intent(in) :: number
    integer, value :: position
    digit = 0
    if (position >= 1 .and. position <= number%count) digit = number%digits(position)
  end function

  ! `abs(x)` is `whole` times two to the `power`, and `whole` has the bits of a real of that kind.
  subroutine split(x, kind, whole, power)
    real(8), value :: x
    integer, value :: kind
    integer(8), intent(out) :: whole
    integer, intent(out) :: power
    integer(8) :: bits
    integer :: width, biased
    bits = bits_of(abs(x), int(kind, 8))
    width = merge(23, 52, kind == 4)
    biased = int(shiftr(bits, width))
    whole = iand(bits, shiftl(1_8, width) - 1) + merge(shiftl(1_8, width), 0_8, biased > 0)
    power = max(biased, 1) - merge(127, 1023, kind == 4) - width
  end subroutine

  ! A negative power of two is that power of ten, times the positive power of five.
  subroutine expand_parts(number, whole, power)
    type(decimal), intent(out) :: number
    integer(8), value :: whole
    integer, value :: power
    integer(8), parameter :: base = 10**9
    integer(4) :: limbs(size(number%digits) / 9), limb
    integer(8) :: carry, factor
    integer :: used, rest, i, j
    used = 0
    carry = whole
    rest = abs(power)
    do
      do while (carry > 0)
        used = used + 1
        limbs(used) = int(mod(carry, base), 4)
        carry = carry / base
      end do
      if (rest == 0 .or. used == 0) exit
      factor = merge(2_8, 5_8, power > 0)**min(rest, 13)
      rest = rest - min(rest, 13)
      do i = 1, used
        carry = carry + limbs(i) * factor
        limbs(i) = int(mod(carry, base), 4)
        carry = carry / base
      end do
    end do
    number%count = 0
    do i = used, 1, -1
      limb = limbs(i)
      do j = 1, 9
        if (number%count > 0 .or. limb >= base / 10) then
          number%count = number%count + 1
          number%digits(number%count) = int(limb / (base / 10), 1)
        end if
        limb = int(mod(int(limb, 8), base / 10) * 10, 4)
      end do
    end do
    number%power = merge(number%count + min(power, 0), 0, used > 0)
    call drop_zeros(number)
  end subroutine

  subroutine drop_zeros(number)
    type(decimal) :: number
    do while (number%count > 0)
      if (number%digits(number%count) /= 0) exit
      number%count = number%count - 1
    end do
  end subroutine

  subroutine expand(number, x)
    type(decimal), intent(out) :: number
    real(8), value :: x
    integer(8) :: whole
    integer :: power
    call split(x, 8, whole, power)
    call expand_parts(number, whole, power)
  end subroutine

  ! Keeps `count` digits, which may be none or fewer. A tie goes to the even digit.
  subroutine round(number, count)
    type(decimal) :: number
    integer, value :: count
    logical :: goes_up
    if (count >= number%count) return
    goes_up = digit(number, count + 1) > 5
    if (digit(number, count + 1) == 5) goes_up = number%count > count + 1 .or. btest(digit(number, count), 0)
    number%count = max(count, 0)
    if (goes_up) then
      do while (digit(number, number%count) == 9)
        number%count = number%count - 1
      end do
      if (number%count == 0) then
        number%count = 1
        number%digits(1) = 0
        number%power = number%power + 1
      end if
      number%digits(number%count) = number%digits(number%count) + 1_1
    end if
    call drop_zeros(number)
  end subroutine

  ! The 18 digits below ten to the `power`, as an integer.
  integer(8) function leading(number, power)
    type(decimal), intent(in) :: number
    integer, value :: power
    integer :: i
    leading = 0
    do i = 1, 18
      leading = 10 * leading + digit(number, i + number%power - power)
    end do
  end function

  ! The fewest digits that are nearer to `x` than to any other real of that kind.
  subroutine shorten(number, x, kind)
    type(decimal), intent(out) :: number
    real(8), value :: x
    integer, value :: kind
    integer(8) :: whole, bounds(-1:1), unit, rounded
    integer :: power, top, side, count
    call split(x, kind, whole, power)
    if (whole == 0) then
      call expand(number, x)
      return
    end if
    do side = 1, -1, -1
      ! Below a power of two the neighbour is half as far away.
      call expand_parts(number, 4 * whole + side * merge(1, 2, side < 0 .and. whole == merge(2_8**23, 2_8**52, kind == 4)), power - 2)
      if (side == 1) top = number%power
      bounds(side) = leading(number, top)
    end do
    unit = 10_8**17
    do count = 1, 17
      rounded = (bounds(0) + unit / 2) / unit * unit
      if (bounds(-1) < rounded .and. rounded < bounds(1)) exit
      unit = unit / 10
    end do
    call expand(number, x)
    call round(number, count + number%power - top)
  end subroutine
end module
