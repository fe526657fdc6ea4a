! A string whose length is not a constant is copied implicitly, like any other.
program strings_without_clauses
  implicit none
  character(3) :: text
  text = 'abc'
  call change(text, 5, 'de')
  if (text /= 'Hde') error stop 1
  call change(text, 5)
  if (text /= 'Hee') error stop 2
  print '(a)', 'ok'
contains
  subroutine change(text, n, tail)
    character(*) :: text
    character(*), optional :: tail
    integer :: n, i
    character(n) :: automatic
    automatic = 'hello'
    !$acc kernels
    automatic(1:1) = 'H'
    !$acc end kernels
    !$acc parallel loop
    do i = 1, len(text)
      text(i:i) = automatic(min(i, 2):)
      if (present(tail) .and. i > 1) text(i:i) = tail(i - 1:i - 1)
    end do
  end subroutine
end program
