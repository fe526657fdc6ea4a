! Writing one value as the current edit descriptor says.
module editing
  use decimals
  use formats
  implicit none
  private
  public :: edit_integer, edit_real, edit_logical, edit_string

  character(*), parameter :: mismatch = 'an item does not fit the type of its edit descriptor'

contains

  ! Pads for a value of that length, or fills the field with stars if it is too narrow.
  logical function fits(io, width, length)
    type(statement) :: io
    integer, value :: width, length
    fits = width <= 0 .or. length <= width
    call put(io, merge(' ', '*', fits), merge(width - length, width, fits))
  end function

  integer function sign_length(io, is_negative)
    type(statement), intent(in) :: io
    logical, value :: is_negative
    sign_length = merge(1, 0, is_negative .or. io%shows_plus)
  end function

  subroutine put_sign(io, is_negative)
    type(statement) :: io
    logical, value :: is_negative
    call put(io, merge('-', '+', is_negative), sign_length(io, is_negative))
  end subroutine

  integer function decimal_length(number) result(length)
    integer(8), value :: number
    length = 0
    do while (number /= 0)
      length = length + 1
      number = number / 10
    end do
  end function

  ! The last `count` decimal digits, without a sign.
  subroutine put_decimal(io, number, count)
    type(statement) :: io
    integer(8), value :: number
    integer, value :: count
    integer :: i
    call put(io, '0', count - 19)
    do i = min(count, 19) - 1, 0, -1
      call put(io, achar(iachar('0') + abs(mod(number / 10_8**i, 10_8))), 1)
    end do
  end subroutine

  subroutine edit_integer(io, number, bytes)
    type(statement) :: io
    integer(8), value :: number
    integer, value :: bytes
    integer :: count, bits, i, value
    select case (iachar(io%current%letter))
    case (iachar('I'), iachar('G'), iachar('*'))
      count = max(decimal_length(number), merge(abs(io%current%digits), 1, io%current%letter == 'I'))
      if (.not. fits(io, io%current%width, count + sign_length(io, number < 0))) return
      call put_sign(io, number < 0)
      call put_decimal(io, number, count)
    case (iachar('B'), iachar('O'), iachar('Z'))
      bits = merge(1, merge(3, 4, io%current%letter == 'O'), io%current%letter == 'B')
      if (bytes < 8) number = iand(number, shiftl(1_8, 8 * bytes) - 1)
      count = max((64 - leadz(number) + bits - 1) / bits, abs(io%current%digits))
      if (.not. fits(io, io%current%width, count)) return
      do i = count - 1, 0, -1
        value = int(iand(shiftr(number, min(i * bits, 64)), shiftl(1_8, bits) - 1))
        call put(io, achar(value + merge(iachar('0'), iachar('A') - 10, value < 10)), 1)
      end do
    case default
      call refuse(io, mismatch)
    end select
  end subroutine

  subroutine edit_logical(io, is_true)
    type(statement) :: io
    logical, value :: is_true
    if (io%current%letter /= 'L' .and. io%current%letter /= 'G' .and. io%current%letter /= '*') call refuse(io, mismatch)
    if (fits(io, io%current%width, 1)) call put(io, merge('T', 'F', is_true), 1)
  end subroutine

  subroutine edit_string(io, address, length)
    type(statement) :: io
    integer(8), value :: address, length
    integer(8) :: i, code
    if (io%current%letter /= 'A' .and. io%current%letter /= 'G' .and. io%current%letter /= '*') call refuse(io, mismatch)
    if (io%current%width > 0) length = min(length, int(io%current%width, 8))
    call put(io, ' ', io%current%width - int(length))
    do i = 0, length - 1
      ! A NUL would end the text.
      code = iand(load(address + i, 1_8), 255_8)
      if (code /= 0) call put(io, char(code), 1)
    end do
  end subroutine

  ! Writes `before` digits, the point and `after` more. `suffix` is the length of what the caller adds to the field.
  logical function put_significand(io, number, is_negative, before, after, width, suffix) result(has_fitted)
    type(statement) :: io
    type(decimal), intent(in) :: number
    logical, value :: is_negative
    integer, value :: before, after, width, suffix
    integer :: length, i
    logical :: has_zero
    length = sign_length(io, is_negative) + max(before, 0) + 1 + after + suffix
    has_zero = before <= 0 .and. (length < width .or. after == 0)
    has_fitted = fits(io, width, length + merge(1, 0, has_zero))
    if (.not. has_fitted) return
    call put_sign(io, is_negative)
    if (has_zero) call put(io, '0', 1)
    do i = min(before, 0) + 1, before + after + 1
      if (i == before + 1) call put(io, '.', 1)
      if (i <= before + after) call put(io, achar(iachar('0') + digit(number, i)), 1)
    end do
  end function

  subroutine put_fixed(io, number, is_negative, after, width, blanks)
    type(statement) :: io
    type(decimal) :: number
    logical, value :: is_negative
    integer, value :: after, width, blanks
    logical :: has_fitted
    call round(number, number%power + after)
    if (number%count == 0) number%power = 0
    has_fitted = put_significand(io, number, is_negative, number%power, after, width, blanks)
    if (has_fitted) call put(io, ' ', blanks)
  end subroutine

  ! `before` is the scale factor: the number of digits before the point, or of zeros after it.
  subroutine put_exponential(io, number, is_negative, before, after, least_digits)
    type(statement) :: io
    type(decimal) :: number
    logical, value :: is_negative
    integer, value :: before, after, least_digits
    integer :: power, count, letters
    logical :: has_fitted
    call round(number, before + after)
    power = merge(number%power - before, 0, number%count > 0)
    count = max(decimal_length(int(power, 8)), merge(least_digits, io%current%exponent_digits, io%current%exponent_digits <= 0))
    letters = merge(0, 1, count > 2 .and. io%current%exponent_digits == absent .and. io%current%width > 0)
    if (io%current%exponent_digits > 0 .and. count > io%current%exponent_digits) then
      call put(io, '*', io%current%width)
      return
    end if
    has_fitted = put_significand(io, number, is_negative, before, after, io%current%width, letters + 1 + count)
    if (.not. has_fitted) return
    call put(io, merge('D', 'E', io%current%letter == 'D'), letters)
    call put(io, merge('-', '+', power < 0), 1)
    call put_decimal(io, int(power, 8), count)
  end subroutine

  subroutine put_special(io, x)
    type(statement) :: io
    real(8), value :: x
    character(3), target :: name
    integer :: i
    name = merge('NaN', 'Inf', x /= x)
    if (.not. fits(io, io%current%width, 3 + merge(0, sign_length(io, x < 0), x /= x))) return
    if (x == x) call put_sign(io, x < 0)
    do i = 1, 3
      call put(io, name(i:i), 1)
    end do
  end subroutine

  ! The fewest digits that tell the value, in the forms that flang's library chooses on the host.
  subroutine put_shortest(io, number, is_negative, kind)
    type(statement) :: io
    type(decimal) :: number
    logical, value :: is_negative
    integer, value :: kind
    integer :: power, before
    power = number%power + merge(1, 0, digit(number, 1) == 9 .and. digit(number, 2) >= 5)
    before = merge(1, 0, io%current%letter == '*')
    if (power >= 0 .and. power <= merge(precision(0.0_4), precision(0.0_8), kind == 4)) then
      call put_fixed(io, number, is_negative, max(number%count - number%power, 0), 0, 0)
    else
      call put_exponential(io, number, is_negative, before, number%count - before, 1 + before)
    end if
  end subroutine

  subroutine edit_real(io, x, kind)
    type(statement) :: io
    real(8), value :: x
    integer, value :: kind
    type(decimal) :: number
    integer :: after, before, blanks
    logical :: is_negative
    character :: letter
    letter = io%current%letter
    if (letter /= '*' .and. (letter < 'D' .or. letter > 'G')) call refuse(io, mismatch)
    if (.not. abs(x) <= huge(x)) then
      call put_special(io, x)
      return
    end if
    is_negative = sign(1.0_8, x) < 0
    after = io%current%digits
    if (after == absent) then
      call shorten(number, x, kind)
      call put_shortest(io, number, is_negative, kind)
      return
    end if
    call expand(number, x)
    if (letter == 'F') then
      number%power = number%power + io%scale
      call put_fixed(io, number, is_negative, after, io%current%width, 0)
      return
    end if
    if (letter == 'G') then
      call round(number, after)
      if (number%power >= 0 .and. number%power <= after) then
        blanks = merge(merge(4, io%current%exponent_digits + 2, io%current%exponent_digits == absent), 0, io%current%width > 0)
        call put_fixed(io, number, is_negative, after - merge(number%power, 1, x /= 0), io%current%width, blanks)
        return
      end if
      call expand(number, x)
    end if
    before = merge(1, io%scale, io%current%variant == 'S')
    call put_exponential(io, number, is_negative, before, after - max(before - 1, 0), 2)
  end subroutine
end module
