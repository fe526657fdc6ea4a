! Loops in kernels whose iterations depend on each other in ways that their subscripts do not show.
module steps
  implicit none
contains
  pure subroutine push(pair)
    !$acc routine seq
    integer, intent(inout) :: pair(2)
    pair(2) = pair(1) + 1
  end subroutine push

  pure subroutine copy_text(to, from)
    !$acc routine seq
    character(*), intent(out) :: to
    character(*), intent(in) :: from
    to = from
  end subroutine copy_text

  subroutine push_all(a, n)
    integer, intent(in) :: n
    integer, intent(inout) :: a(n)
    integer :: i
    !$acc kernels
    do i = 1, n - 1
      call push(a(i))
    end do
    !$acc end kernels
  end subroutine push_all

  subroutine spread_first(words)
    character(*), intent(inout) :: words(:)
    integer :: i
    !$acc kernels
    do i = 2, size(words)
      words(i) = words(i - 1)
    end do
    !$acc end kernels
  end subroutine spread_first
end module steps

program kernels_hidden_dependences
  use steps
  implicit none
  integer, parameter :: n = 200000
  integer :: a(n), i
  character(4) :: words(n)

  ! An element stands for the rest of its array.
  a = 1
  call push_all(a, n)
  if (a(n) /= n) error stop 1

  ! An associate name changes with the iteration.
  a = 1
  !$acc kernels
  do i = 2, n
    associate (back => 1 - i)
      a(i + back) = mod(3*a(i + back) + i, 1009)
    end associate
  end do
  !$acc end kernels
  if (a(1) /= folded()) error stop 2

  ! Strings are passed with their lengths.
  words = ''
  words(1) = 'one'
  call spread_first(words)
  if (words(n) /= 'one') error stop 3
  words(1) = 'two'
  !$acc kernels
  do i = 2, n
    call copy_text(words(i), words(i - 1))
  end do
  !$acc end kernels
  if (words(n) /= 'two') error stop 4

  ! The result of merge is one of its arguments.
  words(1) = 'six'
  !$acc kernels
  do i = 2, n
    words(i) = merge(words(i - 1), words(i), i > 0)
  end do
  !$acc end kernels
  if (words(n) /= 'six') error stop 5

  print '(a)', 'ok'
contains
  integer function folded()
    integer :: k
    folded = 1
    do k = 2, n
      folded = mod(3*folded + k, 1009)
    end do
  end function folded
end program kernels_hidden_dependences
