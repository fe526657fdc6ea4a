! The intrinsics on strings that flang leaves as calls.
module strings
  use assignment
  use descriptors
  implicit none
  private
  public :: compare_strings

contains

  ! -1, 0 or 1, with the shorter string padded.
  integer(4) function compare_strings(left, right, left_length, right_length) result(order) &
      bind(c, name=runtime//'CharacterCompareScalar1')
    integer(1), intent(in) :: left(*), right(*)
    integer(8), value :: left_length, right_length
    integer(8) :: i
    integer :: a, b
    order = 0
    do i = 1, max(left_length, right_length)
      a = iachar(' ')
      b = iachar(' ')
      if (i <= left_length) a = iand(int(left(i)), 255)
      if (i <= right_length) b = iand(int(right(i)), 255)
      if (a == b) cycle
      order = merge(-1, 1, a < b)
      return
    end do
  end function

  integer(8) function find_substring(text, length, part, part_length, back) result(at) bind(c, name=runtime//'Index1')
    integer(1), intent(in) :: text(*), part(*)
    integer(8), value :: length, part_length
    logical(1), value :: back
    integer(8) :: i
    do i = 1, length - part_length + 1
      at = merge(length - part_length + 2 - i, i, back)
      if (compare_strings(text(at), part, part_length, part_length) == 0) return
    end do
    at = 0
  end function

  integer(8) function find_letter(text, length, set, set_length, back, is_in_set) result(at)
    integer(1), intent(in) :: text(*), set(*)
    integer(8), value :: length, set_length
    logical(1), value :: back
    logical, value :: is_in_set
    integer(8) :: i
    do i = 1, length
      at = merge(length + 1 - i, i, back)
      if (find_substring(set, set_length, text(at), 1_8, .false._1) /= 0 .eqv. is_in_set) return
    end do
    at = 0
  end function

  integer(8) function scan_string(text, length, set, set_length, back) bind(c, name=runtime//'Scan1')
    integer(1), intent(in) :: text(*), set(*)
    integer(8), value :: length, set_length
    logical(1), value :: back
    scan_string = find_letter(text, length, set, set_length, back, .true.)
  end function

  integer(8) function verify_string(text, length, set, set_length, back) bind(c, name=runtime//'Verify1')
    integer(1), intent(in) :: text(*), set(*)
    integer(8), value :: length, set_length
    logical(1), value :: back
    verify_string = find_letter(text, length, set, set_length, back, .false.)
  end function

  ! The bytes of blanks at the start of an element of `text`, or else at its end.
  integer(8) function blanks(text, address, at_start)
    type(descriptor), intent(in) :: text
    integer(8), value :: address
    logical, value :: at_start
    integer(8) :: kind
    kind = character_kind(text)
    blanks = 0
    do while (blanks < text%length)
      if (load(address + merge(blanks, text%length - kind - blanks, at_start), kind) /= iachar(' ')) return
      blanks = blanks + kind
    end do
  end function

  subroutine trim_string(result, text, file, line) bind(c, name=runtime//'Trim')
    type(descriptor) :: result
    type(descriptor), intent(in) :: text
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    call establish(result, text, 0)
    result%length = text%length - blanks(text, text%base, .false.)
    call allocate_array(result)
    call copy_bytes(result%base, text%base, result%length)
  end subroutine

  subroutine repeat_string(result, text, count, file, line) bind(c, name=runtime//'Repeat')
    type(descriptor) :: result
    type(descriptor), intent(in) :: text
    integer(8), value :: count
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    integer(8) :: i
    if (count < 0) call fail('the count of `repeat` is negative', file, line)
    call establish(result, text, 0)
    result%length = text%length * count
    call allocate_array(result)
    do i = 0, count - 1
      call copy_bytes(result%base + i * text%length, text%base, text%length)
    end do
  end subroutine

  ! Adjusting a string is rotating it by the blanks at one end.
  subroutine adjust(result, text, to_left)
    type(descriptor) :: result
    type(descriptor), intent(in) :: text
    logical, value :: to_left
    integer(8) :: i, from, to, cut
    call establish(result, text, int(text%rank))
    do i = 1, text%rank
      result%axes(i)%extent = text%axes(i)%extent
    end do
    call allocate_array(result)
    do i = 0, elements(text) - 1
      from = element(text, i)
      to = result%base + i * text%length
      cut = blanks(text, from, to_left)
      if (.not. to_left) cut = text%length - cut
      call copy_bytes(to, from + cut, text%length - cut)
      call copy_bytes(to + text%length - cut, from, cut)
    end do
  end subroutine

  subroutine adjust_left(result, text, file, line) bind(c, name=runtime//'Adjustl')
    type(descriptor) :: result
    type(descriptor), intent(in) :: text
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    call adjust(result, text, .true.)
  end subroutine

  subroutine adjust_right(result, text, file, line) bind(c, name=runtime//'Adjustr')
    type(descriptor) :: result
    type(descriptor), intent(in) :: text
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    call adjust(result, text, .false.)
  end subroutine
end module
