! The reductions and searches that flang does not expand.
module reductions
  use, intrinsic :: iso_c_binding
  use descriptors
  use strings
  implicit none
  private

  integer, parameter :: by_and = 1, by_or = 2, by_xor = 3

  ! Some elements of an array, by their numbers in array element order.
  type :: run
    integer(8) :: first, step, count
  end type

contains

  type(run) function whole(array)
    type(descriptor), intent(in) :: array
    whole = run(0, 1, elements(array))
  end function

  ! The elements that a reduction along `dim` turns into one element of its result.
  type(run) function along(array, dim, number)
    type(descriptor), intent(in) :: array
    integer, value :: dim
    integer(8), value :: number
    integer :: i
    along%step = 1
    do i = 1, dim - 1
      along%step = along%step * array%axes(i)%extent
    end do
    along%count = array%axes(dim)%extent
    along%first = mod(number, along%step) + number / along%step * along%step * along%count
  end function

  ! Describes the result of a reduction along `dim`.
  subroutine establish_without(result, array, dim)
    type(descriptor) :: result
    type(descriptor), intent(in) :: array
    integer, value :: dim
    integer :: i
    call establish(result, array, array%rank - 1)
    do i = 1, result%rank
      result%axes(i)%extent = array%axes(merge(i, i + 1, i < dim))%extent
    end do
  end subroutine

  subroutine allocate_integers(result, kind)
    type(descriptor) :: result
    integer, value :: kind
    result%length = kind
    result%type = int(7 + trailz(kind), 1)
    call allocate_array(result)
  end subroutine

  ! The terms are scaled by the largest, so that no square overflows.
  real(8) function norm(array, terms)
    type(descriptor), intent(in) :: array
    type(run), intent(in) :: terms
    real(8) :: largest, squares, term
    integer(8) :: i
    largest = 0
    squares = 0
    do i = 0, terms%count - 1
      term = abs(real_at(element(array, terms%first + i * terms%step), array%length))
      if (term > largest) then
        squares = 1 + squares * (largest / term)**2
        largest = term
      else if (term /= 0) then
        squares = squares + (term / largest)**2
      end if
    end do
    norm = largest * sqrt(squares)
  end function

  real(8) function norm_8(array, file, line, dim) bind(c, name=runtime//'Norm2_8')
    type(descriptor), intent(in) :: array
    integer(1), intent(in) :: file(*)
    integer(4), value :: line, dim
    norm_8 = norm(array, whole(array))
  end function

  real(4) function norm_4(array, file, line, dim) bind(c, name=runtime//'Norm2_4')
    type(descriptor), intent(in) :: array
    integer(1), intent(in) :: file(*)
    integer(4), value :: line, dim
    norm_4 = real(norm(array, whole(array)), 4)
  end function

  subroutine norms(result, array, dim, file, line) bind(c, name=runtime//'Norm2Dim')
    type(descriptor) :: result
    type(descriptor), intent(in) :: array
    integer(4), value :: dim, line
    integer(1), intent(in) :: file(*)
    integer(8) :: i
    call establish_without(result, array, dim)
    call allocate_array(result)
    do i = 0, elements(result) - 1
      call store(element(result, i), result%length, bits_of(norm(array, along(array, dim, i)), result%length))
    end do
  end subroutine

  ! A part of an element of any numeric type: 0 is the real one, and 1 the imaginary.
  real(8) function part(array, address, which)
    type(descriptor), intent(in) :: array
    integer(8), value :: address
    integer, value :: which
    part = 0
    if (category(array) == complexes) then
      part = real_at(address + which * array%length / 2, array%length / 2)
    else if (which == 0 .and. category(array) == reals) then
      part = real_at(address, array%length)
    else if (which == 0) then
      part = real(load(address, array%length), 8)
    end if
  end function

  logical function equals(array, address, value)
    type(descriptor), intent(in) :: array, value
    integer(8), value :: address
    integer(1), pointer, contiguous :: left(:), right(:)
    if (category(array) == characters) then
      call c_f_pointer(pointer_to(address), left, [array%length])
      call c_f_pointer(pointer_to(value%base), right, [value%length])
      equals = compare_strings(left, right, array%length, value%length) == 0
    else if (category(array) == logicals) then
      equals = load(address, array%length) /= 0 .eqv. integer_at(value, 0_8) /= 0
    else if (category(array) == integers .and. category(value) == integers) then
      equals = load(address, array%length) == integer_at(value, 0_8)
    else
      equals = part(array, address, 0) == part(value, value%base, 0) .and. part(array, address, 1) == part(value, value%base, 1)
    end if
  end function

  ! The position in the run from one on, or zero.
  integer(8) function find(array, value, mask, back, candidates) result(position)
    type(descriptor), intent(in) :: array, value
    type(descriptor), intent(in), optional :: mask
    logical(1), value :: back
    type(run), intent(in) :: candidates
    integer(8) :: i, number
    do i = 1, candidates%count
      position = merge(candidates%count + 1 - i, i, back)
      number = candidates%first + (position - 1) * candidates%step
      if (.not. is_selected(mask, number)) cycle
      if (equals(array, element(array, number), value)) return
    end do
    position = 0
  end function

  subroutine locate(result, array, value, kind, file, line, mask, back) bind(c, name=runtime//'Findloc')
    type(descriptor) :: result
    type(descriptor), intent(in) :: array, value
    integer(4), value :: kind, line
    integer(1), intent(in) :: file(*)
    type(descriptor), intent(in), optional :: mask
    logical(1), value :: back
    integer(8) :: i, position
    call establish(result, array, 1)
    result%axes(1)%extent = array%rank
    call allocate_integers(result, kind)
    position = find(array, value, mask, back, whole(array))
    do i = 1, array%rank
      if (position == 0) then
        call store(element(result, i - 1), result%length, 0_8)
      else
        call store(element(result, i - 1), result%length, mod(position - 1, array%axes(i)%extent) + 1)
        position = (position - 1) / array%axes(i)%extent + 1
      end if
    end do
  end subroutine

  subroutine locate_along(result, array, value, kind, dim, file, line, mask, back) bind(c, name=runtime//'FindlocDim')
    type(descriptor) :: result
    type(descriptor), intent(in) :: array, value
    integer(4), value :: kind, dim, line
    integer(1), intent(in) :: file(*)
    type(descriptor), intent(in), optional :: mask
    logical(1), value :: back
    integer(8) :: i, position
    call establish_without(result, array, dim)
    call allocate_integers(result, kind)
    do i = 0, elements(result) - 1
      position = find(array, value, mask, back, along(array, dim, i))
      call store(element(result, i), result%length, position)
    end do
  end subroutine

  integer(8) function combine_bits(array, mask, operation) result(bits)
    type(descriptor), intent(in) :: array
    type(descriptor), intent(in), optional :: mask
    integer, value :: operation
    integer(8) :: i
    bits = merge(-1, 0, operation == by_and)
    do i = 0, elements(array) - 1
      if (.not. is_selected(mask, i)) cycle
      if (operation == by_and) bits = iand(bits, integer_at(array, i))
      if (operation == by_or) bits = ior(bits, integer_at(array, i))
      if (operation == by_xor) bits = ieor(bits, integer_at(array, i))
    end do
  end function

  logical(1) function is_odd(mask, file, line, dim) bind(c, name=runtime//'Parity')
    type(descriptor), intent(in) :: mask
    integer(1), intent(in) :: file(*)
    integer(4), value :: line, dim
    integer(8) :: i
    is_odd = .false.
    do i = 0, elements(mask) - 1
      if (is_selected(mask, i)) is_odd = .not. is_odd
    end do
  end function

#define BITWISE(procedure, symbol, bytes, operation) \
  integer(bytes) function procedure(array, file, line, dim, mask) bind(c, name=runtime//symbol); \
    type(descriptor), intent(in) :: array; \
    integer(1), intent(in) :: file(*); \
    integer(4), value :: line, dim; \
    type(descriptor), intent(in), optional :: mask; \
    procedure = int(combine_bits(array, mask, operation), bytes); \
  end function

  BITWISE(all_bits_4, 'IAll4', 4, by_and)
  BITWISE(all_bits_8, 'IAll8', 8, by_and)
  BITWISE(any_bits_4, 'IAny4', 4, by_or)
  BITWISE(any_bits_8, 'IAny8', 8, by_or)
  BITWISE(odd_bits_4, 'IParity4', 4, by_xor)
  BITWISE(odd_bits_8, 'IParity8', 8, by_xor)
end module
