! The state of an output statement: the text that it has made, and its place in its format.
module formats
  use ending
  use memory
  implicit none

  integer, parameter :: max_depth = 8, absent = -1

  ! A data edit descriptor, in capitals. `variant` is the S of ES. List-directed output has the letter `*`.
  type, bind(c) :: edit
    character :: letter, variant
    integer(4) :: width, digits, exponent_digits
  end type

  type, bind(c) :: statement
    ! The text is on the heap. `position` is ahead of `length` after an X, and may be behind it after a T.
    integer(8) :: text, capacity, length, position, line_start
    ! The address of the format, or zero, and how much of it has been read.
    integer(8) :: format, format_length, done, reversion
    integer(8) :: group_starts(max_depth)
    integer(4) :: group_repeats(max_depth), depth, repeats, scale
    type(edit) :: current
    logical(4) :: advances, shows_plus, follows_string
    integer(8) :: file
    integer(4) :: line
  end type

contains

  subroutine put(io, letter, count)
    type(statement) :: io
    character, intent(in) :: letter
    integer, value :: count
    integer(8) :: at, end
    if (count <= 0) return
    end = io%position + count
    call grow(io%text, io%capacity, io%length, end)
    at = min(io%length, io%position)
    do while (at < end)
      call store(io%text + at, 1_8, int(merge(ichar(letter), iachar(' '), at >= io%position), 8))
      at = at + 1
    end do
    io%position = end
    io%length = max(io%length, end)
  end subroutine

  subroutine end_line(io)
    type(statement) :: io
    io%position = io%length
    call put(io, achar(10), 1)
    io%line_start = io%position
  end subroutine

  subroutine refuse(io, message)
    use, intrinsic :: iso_c_binding
    type(statement), intent(in) :: io
    character(*), intent(in) :: message
    integer(1), pointer, contiguous :: file(:)
    call c_f_pointer(pointer_to(io%file), file, [1])
    call fail(message, file, io%line)
  end subroutine

  ! The next byte of the format, or a NUL.
  character function raw(io)
    type(statement), intent(in) :: io
    raw = achar(0)
    if (io%done < io%format_length) raw = char(iand(load(io%format + io%done, 1_8), 255_8))
  end function

  ! Skips blanks, and gives the next letter as a capital.
  character function peek(io)
    type(statement) :: io
    do while (raw(io) == ' ')
      io%done = io%done + 1
    end do
    peek = raw(io)
    if (peek >= 'a' .and. peek <= 'z') peek = achar(iachar(peek) - 32)
  end function

  logical function accept(io, letter)
    type(statement) :: io
    character, intent(in) :: letter
    accept = peek(io) == letter
    if (accept) io%done = io%done + 1
  end function

  integer function read_number(io) result(number)
    type(statement) :: io
    integer :: next
    number = absent
    do
      next = iachar(peek(io)) - iachar('0')
      if (next < 0 .or. next > 9) return
      number = 10 * max(number, 0) + next
      io%done = io%done + 1
    end do
  end function

  subroutine copy_literal(io, quote)
    type(statement) :: io
    character, intent(in) :: quote
    do while (io%done < io%format_length)
      if (raw(io) == quote) then
        io%done = io%done + 1
        if (raw(io) /= quote) return
      end if
      call put(io, raw(io), 1)
      io%done = io%done + 1
    end do
  end subroutine

  subroutine read_edit(io, letter)
    type(statement) :: io
    character, intent(in) :: letter
    io%current = edit(letter, ' ', absent, absent, absent)
    if (letter == 'E') then
      if (accept(io, 'S')) io%current%variant = 'S'
      if (accept(io, 'N')) call refuse(io, 'a kernel cannot write with EN')
    end if
    io%current%width = read_number(io)
    if (accept(io, '.')) io%current%digits = read_number(io)
    if (letter /= 'E' .and. letter /= 'G') return
    if (accept(io, 'E')) io%current%exponent_digits = read_number(io)
  end subroutine

  ! Follows the format up to the descriptor for the next item. With no item, it stops where the output ends.
  subroutine advance_format(io, has_item)
    type(statement) :: io
    logical, value :: has_item
    character :: letter
    integer :: count, i
    integer(8) :: start
    logical :: is_negative, has_reverted
    io%repeats = io%repeats - 1
    if (io%repeats > 0 .or. io%format == 0) return
    has_reverted = .false.
    do
      start = io%done
      is_negative = accept(io, '-')
      count = read_number(io)
      if (accept(io, '*')) count = huge(count)
      letter = peek(io)
      io%done = io%done + 1
      select case (iachar(letter))
      case (iachar(','))
      case (iachar('('))
        if (io%depth == max_depth) call refuse(io, 'the format is nested too deeply for a kernel')
        if (io%depth <= 1) io%reversion = merge(io%done, start, io%depth == 0)
        io%depth = io%depth + 1
        io%group_starts(io%depth) = io%done
        io%group_repeats(io%depth) = count
      case (iachar(')'))
        if (io%depth <= 1) then
          if (.not. has_item) return
          if (has_reverted) call refuse(io, 'the format has no descriptor for an item')
          has_reverted = .true.
          call end_line(io)
          io%done = io%reversion
        else if (io%group_repeats(io%depth) > 1) then
          io%group_repeats(io%depth) = io%group_repeats(io%depth) - 1
          io%done = io%group_starts(io%depth)
        else
          io%depth = io%depth - 1
        end if
      case (iachar("'"), iachar('"'))
        call copy_literal(io, letter)
      case (iachar('/'))
        do i = 1, max(count, 1)
          call end_line(io)
        end do
      case (iachar(':'))
        if (.not. has_item) return
      case (iachar('$'))
        io%advances = .false.
      case (iachar('X'))
        io%position = io%position + max(count, 1)
      case (iachar('T'))
        if (accept(io, 'R')) then
          i = read_number(io)
        else if (accept(io, 'L')) then
          i = -read_number(io)
        else
          i = read_number(io) - 1
          io%position = io%line_start
        end if
        io%position = max(io%position + i, io%line_start)
      case (iachar('P'))
        io%scale = merge(-count, count, is_negative)
      case (iachar('S'))
        io%shows_plus = accept(io, 'P')
        if (accept(io, 'S')) io%shows_plus = .false.
      case (iachar('A'), iachar('B'), iachar('D'):iachar('G'), iachar('I'), iachar('L'), iachar('O'), iachar('Z'))
        if (has_item) call read_edit(io, letter)
        io%repeats = count
        return
      case default
        call refuse(io, 'the format has a descriptor that a kernel cannot write with')
      end select
    end do
  end subroutine
end module
