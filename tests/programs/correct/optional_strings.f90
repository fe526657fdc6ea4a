! Optional strings whose lengths are not constant may stand in clauses, present or absent.
program optional_strings
  implicit none
  character(:), allocatable :: grown
  grown = 'four'
  if (letters() /= 0) error stop 1
  if (letters('abc', ['de', 'fg'], grown) /= 3 + 2 + 4) error stop 2
  print '(a)', 'ok'
contains
  integer function letters(word, list, held)
    character(*), intent(in), optional :: word
    character(len=*), intent(in) :: list(:)
    character(:), allocatable, intent(in), optional :: held
    optional list
    integer :: n
    n = 0
    !$acc serial copyin(word, list(2:2), held) copy(n)
    if (present(word)) n = n + index(word, 'c')
    if (present(list)) n = n + index(list(2), 'g')
    if (present(held)) n = n + index(held, 'r')
    !$acc end serial
    letters = n
  end function
end program
