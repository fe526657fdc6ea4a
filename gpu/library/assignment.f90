! Intrinsic assignment, and the copies of arguments. Elements are copied bit by bit: none has allocatable components.
module assignment
  use descriptors
  implicit none
  private
  public :: copy_element, copy_elements, duplicate

contains

  ! Cuts a string that is too long for an element of `array`, and pads one that is too short.
  subroutine copy_element(array, to, from, length)
    type(descriptor), intent(in) :: array
    integer(8), value :: to, from, length
    call copy_bytes(to, from, min(length, array%length))
    do while (length < array%length)
      call store(to + length, character_kind(array), iachar(' ', 8))
      length = length + character_kind(array)
    end do
  end subroutine

  ! The two must not overlap.
  subroutine copy_elements(to, from)
    type(descriptor), intent(in) :: to, from
    integer(8) :: i
    do i = 0, elements(to) - 1
      call copy_element(to, element(to, i), element(from, i), from%length)
    end do
  end subroutine

  ! Makes a contiguous copy on the heap.
  subroutine duplicate(copy, array)
    type(descriptor) :: copy
    type(descriptor), intent(in) :: array
    call establish(copy, array, int(array%rank))
    call take_bounds(copy, array)
    call allocate_array(copy)
    call copy_elements(copy, array)
  end subroutine

  ! The address of the array's first byte in memory, and the one after its last.
  subroutine find_span(array, first, end)
    type(descriptor), intent(in) :: array
    integer(8), intent(out) :: first, end
    integer(8) :: reach
    integer :: i
    first = array%base
    end = array%base + array%length
    do i = 1, array%rank
      reach = (array%axes(i)%extent - 1) * array%axes(i)%stride
      first = first + min(reach, 0_8)
      end = end + max(reach, 0_8)
    end do
  end subroutine

  subroutine assign_array(to, from, has_deferred_length)
    type(descriptor), target :: to, from
    logical, value :: has_deferred_length
    type(descriptor) :: copy
    integer(8) :: old, to_first, to_end, from_first, from_end
    integer :: i
    logical :: fits
    old = 0
    if (to%attribute == is_allocatable) then
      fits = to%base /= 0 .and. (to%length == from%length .or. .not. has_deferred_length)
      do i = 1, from%rank
        fits = fits .and. to%axes(i)%extent == from%axes(i)%extent
      end do
      if (.not. fits) then
        old = to%base
        if (has_deferred_length) to%length = from%length
        call take_bounds(to, from)
        call allocate_array(to)
      end if
    end if
    call find_span(to, to_first, to_end)
    call find_span(from, from_first, from_end)
    if (to_first < from_end .and. from_first < to_end .and. elements(to) > 0) then
      call duplicate(copy, from)
      call copy_elements(to, copy)
      call release(copy%base)
    else
      call copy_elements(to, from)
    end if
    call release(old)
  end subroutine

  subroutine assign_variable(to, from, file, line) bind(c, name=runtime//'Assign')
    type(descriptor), target :: to, from
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    call assign_array(to, from, .true.)
  end subroutine

  subroutine assign_temporary(to, from, file, line) bind(c, name=runtime//'AssignTemporary')
    type(descriptor), target :: to, from
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    call assign_variable(to, from, file, line)
  end subroutine

  subroutine assign_keeping_length(to, from, file, line) bind(c, name=runtime//'AssignExplicitLengthCharacter')
    type(descriptor), target :: to, from
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    call assign_array(to, from, .false.)
  end subroutine

  subroutine copy_in(copy, variable, file, line) bind(c, name=runtime//'CopyInAssign')
    type(descriptor) :: copy
    type(descriptor), intent(in) :: variable
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    call duplicate(copy, variable)
  end subroutine

  subroutine copy_out(variable, copy, file, line) bind(c, name=runtime//'CopyOutAssign')
    type(descriptor), intent(in), optional :: variable
    type(descriptor) :: copy
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    if (present(variable)) then
      call copy_elements(variable, copy)
    end if
    call release(copy%base)
    copy%base = 0
  end subroutine
end module
