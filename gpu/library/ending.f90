! Ending the program from a kernel: `stop`, `error stop` and run-time errors.
module ending
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: runtime, fail

  ! What the names of flang's run-time library start with.
  character(*), parameter :: runtime = '_FortranA'

  ! As `Status` in the runtime's `abi`.
  integer, parameter :: stopped = 1, stopped_in_error = 2, failed = 3, longest = 503
  type, bind(c) :: status
    integer(4) :: kind, code
    integer(1) :: text(longest + 1)
  end type

  interface
    type(c_ptr) function claim_status() bind(c, name='accolade_claim_status')
      import
    end function
    subroutine trap() bind(c, name='accolade_trap')
    end subroutine
  end interface

contains

  ! A run-time error, at a line of the source that `file` names up to its NUL.
  subroutine fail(message, file, line)
    character(*), intent(in) :: message
    integer(1), intent(in), optional :: file(*)
    integer, value :: line
    call end_program(failed, 1, 'error: ', message, line, file)
    call trap()
  end subroutine

  subroutine append(record, used, text)
    type(status) :: record
    integer, intent(inout) :: used
    character(*), intent(in) :: text
    integer :: i
    do i = 1, min(len(text), size(record%text) - 1 - used)
      used = used + 1
      record%text(used) = int(ichar(text(i:i)), 1)
    end do
    record%text(used + 1) = 0
  end subroutine

  subroutine append_number(record, used, number)
    type(status) :: record
    integer, intent(inout) :: used
    integer, value :: number
    character(11) :: digits
    integer :: first, rest
    first = len(digits)
    rest = number
    do while (rest /= 0)
      digits(first:first) = achar(iachar('0') + abs(mod(rest, 10)))
      first = first - 1
      rest = rest / 10
    end do
    digits(first:first) = '-'
    call append(record, used, digits(merge(first, first + 1, number < 0):))
  end subroutine

  ! The bytes at an address, up to that length or to a NUL.
  subroutine view(text, bytes, limit, length)
    character(longest), pointer, intent(out) :: text
    integer(1), intent(in), target :: bytes(*)
    integer(8), value :: limit
    integer, intent(out) :: length
    call c_f_pointer(c_loc(bytes), text)
    do length = 0, int(min(limit, len(text, 8))) - 1
      if (bytes(length + 1) == 0) exit
    end do
  end subroutine

  ! The text is `FILE:NUMBER: ` if there is a file, then the title, the message, and any number not yet shown.
  subroutine end_program(kind, code, title, message, number, file)
    integer, value :: kind, code, number
    character(*), intent(in) :: title, message
    integer(1), intent(in), optional :: file(*)
    type(status), pointer :: record
    character(longest), pointer :: name
    integer :: used, length
    call c_f_pointer(claim_status(), record)
    used = 0
    if (present(file)) then
      call view(name, file, huge(0_8), length)
      call append(record, used, name(:length))
      call append(record, used, ':')
      call append_number(record, used, number)
      call append(record, used, ': ')
    end if
    call append(record, used, title)
    call append(record, used, message)
    if (.not. present(file)) call append_number(record, used, number)
    record%code = code
    record%kind = kind
  end subroutine

  ! The words are those of flang's library on the host.
  subroutine stop_with(is_error, is_quiet, code, message, number)
    logical(1), value :: is_error, is_quiet
    integer, value :: code, number
    character(*), intent(in) :: message
    character(*), parameter :: plain = 'Fortran STOP: code ', error = 'Fortran ERROR STOP: code '
    integer :: unused
    unused = merge(0, merge(len('code '), len(': code '), len(message) > 0), number /= 0)
    if (is_quiet) then
      call end_program(merge(stopped_in_error, stopped, is_error), code, '', '', 0)
    else if (is_error) then
      call end_program(stopped_in_error, code, error(:len(error) - unused), message, number)
    else
      call end_program(stopped, code, plain(:len(plain) - unused), message, number)
    end if
    call trap()
  end subroutine

  subroutine stop_statement(code, is_error, is_quiet) bind(c, name=runtime//'StopStatement')
    integer(4), value :: code
    logical(1), value :: is_error, is_quiet
    call stop_with(is_error, is_quiet, code, '', code)
  end subroutine

  subroutine stop_statement_text(bytes, limit, is_error, is_quiet) bind(c, name=runtime//'StopStatementText')
    integer(1), intent(in) :: bytes(*)
    integer(8), value :: limit
    logical(1), value :: is_error, is_quiet
    character(longest), pointer :: text
    integer :: length
    call view(text, bytes, limit, length)
    call stop_with(is_error, is_quiet, merge(1, 0, is_error), text(:length), 0)
  end subroutine

  subroutine exit_program(code) bind(c, name=runtime//'Exit')
    integer(4), value :: code
    call stop_with(.false._1, .true._1, code, '', 0)
  end subroutine

  subroutine abort_program() bind(c, name=runtime//'Abort')
    call fail('a kernel called `abort`', line=0)
  end subroutine

  subroutine report_fatal_user_error(message, file, line) bind(c, name=runtime//'ReportFatalUserError')
    integer(1), intent(in) :: message(*), file(*)
    integer(4), value :: line
    character(longest), pointer :: text
    integer :: length
    call view(text, message, huge(0_8), length)
    call end_program(failed, 1, 'error: ', text(:length), line, file)
    call trap()
  end subroutine
end module
