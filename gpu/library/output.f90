! `print`, and `write` to standard output. A statement's text is printed when it ends, so that lanes do not mix theirs.
module output
  use, intrinsic :: iso_c_binding
  use descriptors
  use editing
  use formats
  implicit none
  private

  character(*), parameter :: io_runtime = runtime//'io'
  integer, parameter :: standard_output = 6, standard_error = 0

  interface
    subroutine print_text(text) bind(c, name='accolade_print')
      import
      type(c_ptr), value :: text
    end subroutine
  end interface

contains

  type(c_ptr) function begin_statement(format, length, unit, file, line) result(cookie)
    integer(8), value :: format, length
    integer, value :: unit, line
    integer(1), intent(in), target :: file(*)
    type(statement), pointer :: io
    integer(8) :: offset
    if (unit /= standard_output .and. unit /= standard_error) call fail('a kernel can write only to standard output', file, line)
    cookie = pointer_to(allocate_bytes(sizeof(io)))
    do offset = 0, sizeof(io) - 8, 8
      call store(address_in(cookie) + offset, 8_8, 0_8)
    end do
    call c_f_pointer(cookie, io)
    io%format = format
    io%format_length = length
    io%current = edit('*', ' ', absent, absent, absent)
    io%advances = .true.
    io%file = loc(file)
    io%line = line
  end function

  type(c_ptr) function begin_list(unit, file, line) bind(c, name=io_runtime//'BeginExternalListOutput')
    integer(4), value :: unit, line
    integer(1), intent(in), target :: file(*)
    begin_list = begin_statement(0_8, 0_8, unit, file, line)
  end function

  type(c_ptr) function begin_formatted(format, length, array, unit, file, line) &
      bind(c, name=io_runtime//'BeginExternalFormattedOutput')
    type(c_ptr), value :: format
    integer(8), value :: length
    type(descriptor), intent(in), optional :: array
    integer(4), value :: unit, line
    integer(1), intent(in), target :: file(*)
    integer(8) :: address
    address = address_in(format)
    if (present(array)) then
      address = array%base
      length = elements(array) * array%length
    end if
    begin_formatted = begin_statement(address, length, unit, file, line)
  end function

  ! Only the host can flush what kernels print, and does so when it waits for them.
  type(c_ptr) function begin_flush(unit, file, line) bind(c, name=io_runtime//'BeginFlush')
    integer(4), value :: unit, line
    integer(1), intent(in) :: file(*)
    begin_flush = pointer_to(0_8)
  end function

  ! Every error ends the program, so `iostat=` is zero.
  subroutine enable_handlers(io, has_iostat, has_err, has_end, has_eor, has_iomsg) bind(c, name=io_runtime//'EnableHandlers')
    type(c_ptr), value :: io
    logical(1), value :: has_iostat, has_err, has_end, has_eor, has_iomsg
  end subroutine

  logical(1) function set_advance(io, word, length) bind(c, name=io_runtime//'SetAdvance')
    type(statement) :: io
    integer(1), intent(in) :: word(*)
    integer(8), value :: length
    io%advances = word(1) == iachar('y') .or. word(1) == iachar('Y')
    set_advance = .true.
  end function

  subroutine finish(io)
    type(statement), target :: io
    call advance_format(io, .false.)
    if (io%advances) call end_line(io)
    io%position = max(io%position, io%length)
    call put(io, c_null_char, 1)
    call print_text(pointer_to(io%text))
    call release(io%text)
    call release(loc(io))
  end subroutine

  integer(4) function end_statement(io) bind(c, name=io_runtime//'EndIoStatement')
    type(statement), optional, target :: io
    end_statement = 0
    if (.not. present(io)) return
    call finish(io)
  end function

  subroutine begin_item(io, is_string)
    type(statement) :: io
    logical, value :: is_string
    if (io%format == 0 .and. .not. (is_string .and. io%follows_string)) call put(io, ' ', 1)
    io%follows_string = is_string
    call advance_format(io, .true.)
  end subroutine

  logical(1) function write_integer(io, number, bytes)
    type(statement) :: io
    integer(8), value :: number
    integer, value :: bytes
    call begin_item(io, .false.)
    call edit_integer(io, number, bytes)
    write_integer = .true.
  end function

  logical(1) function write_real(io, x, kind)
    type(statement) :: io
    real(8), value :: x
    integer, value :: kind
    call begin_item(io, .false.)
    call edit_real(io, x, kind)
    write_real = .true.
  end function

  logical(1) function write_complex(io, x, y, kind)
    type(statement) :: io
    real(8), value :: x, y
    integer, value :: kind
    call begin_item(io, .false.)
    if (io%format == 0) call put(io, '(', 1)
    call edit_real(io, x, kind)
    if (io%format == 0) call put(io, ',', 1)
    if (io%format /= 0) call begin_item(io, .false.)
    call edit_real(io, y, kind)
    if (io%format == 0) call put(io, ')', 1)
    write_complex = .true.
  end function

  logical(1) function write_logical(io, is_true) bind(c, name=io_runtime//'OutputLogical')
    type(statement) :: io
    logical(1), value :: is_true
    call begin_item(io, .false.)
    call edit_logical(io, logical(is_true, 4))
    write_logical = .true.
  end function

  logical(1) function write_string(io, text, length) bind(c, name=io_runtime//'OutputAscii')
    type(statement) :: io
    type(c_ptr), value :: text
    integer(8), value :: length
    call begin_item(io, .true.)
    call edit_string(io, address_in(text), length)
    write_string = .true.
  end function

  logical(1) function write_elements(io, array) result(is_written)
    type(statement) :: io
    type(descriptor), intent(in) :: array
    integer(8) :: i, at, half
    is_written = .true.
    half = array%length / 2
    do i = 0, elements(array) - 1
      at = element(array, i)
      select case (category(array))
      case (integers)
        is_written = write_integer(io, load(at, array%length), int(array%length))
      case (reals)
        is_written = write_real(io, real_at(at, array%length), int(array%length))
      case (complexes)
        is_written = write_complex(io, real_at(at, half), real_at(at + half, half), int(half))
      case (logicals)
        is_written = write_logical(io, logical(load(at, array%length) /= 0, 1))
      case default
        if (category(array) == others .or. character_kind(array) /= 1) call refuse(io, 'a kernel cannot write an item of this type')
        is_written = write_string(io, pointer_to(at), array%length)
      end select
    end do
  end function

  logical(1) function write_array(io, array) bind(c, name=io_runtime//'OutputDescriptor')
    type(statement) :: io
    type(descriptor), intent(in) :: array
    write_array = write_elements(io, array)
  end function

#define OUTPUT_INTEGER(procedure, symbol, bytes) \
  logical(1) function procedure(io, number) bind(c, name=io_runtime//symbol); \
    type(statement) :: io; \
    integer(bytes), value :: number; \
    procedure = write_integer(io, int(number, 8), bytes); \
  end function

  OUTPUT_INTEGER(write_integer_1, 'OutputInteger8', 1)
  OUTPUT_INTEGER(write_integer_2, 'OutputInteger16', 2)
  OUTPUT_INTEGER(write_integer_4, 'OutputInteger32', 4)
  OUTPUT_INTEGER(write_integer_8, 'OutputInteger64', 8)

  logical(1) function write_real_4(io, x) bind(c, name=io_runtime//'OutputReal32')
    type(statement) :: io
    real(4), value :: x
    write_real_4 = write_real(io, real(x, 8), 4)
  end function

  logical(1) function write_real_8(io, x) bind(c, name=io_runtime//'OutputReal64')
    type(statement) :: io
    real(8), value :: x
    write_real_8 = write_real(io, x, 8)
  end function

  logical(1) function write_complex_4(io, x, y) bind(c, name=io_runtime//'OutputComplex32')
    type(statement) :: io
    real(4), value :: x, y
    write_complex_4 = write_complex(io, real(x, 8), real(y, 8), 4)
  end function

  logical(1) function write_complex_8(io, x, y) bind(c, name=io_runtime//'OutputComplex64')
    type(statement) :: io
    real(8), value :: x, y
    write_complex_8 = write_complex(io, x, y, 8)
  end function
end module
