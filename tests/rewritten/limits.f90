! Tiles whose last would reach past the end of their type. No bound is a constant to the compiler.
program limits
  implicit none
  integer :: none
  none = command_argument_count()
  call narrow(huge(0) - 40 + none, huge(0) - 1, 1 + none, 40)
  call narrow(-huge(0) + 10 + none, -huge(0) + 1, -3 + none, 4)
  call narrow(-2000000000 + none, 2000000000, 100000000 + none, 41)
  call wide(huge(0_8) - 40 + none, huge(0_8) - 1, 1_8 + none, 40)
  call wide(-huge(0_8) + 70 + none, -huge(0_8) + 2, -2_8 + none, 35)
  call wide_ascending(huge(0_8) - 20 + none, huge(0_8) - 1, 20)
  print '(a)', 'ok'
contains
  subroutine narrow(first, last, step, expected)
    integer, intent(in) :: first, last, step, expected
    integer :: i, trips
    trips = 0
    !$acc parallel loop tile(32) reduction(+:trips)
    do i = first, last, step
      trips = trips + 1
    end do
    if (trips /= expected) error stop 1
  end subroutine

  subroutine wide(first, last, step, expected)
    integer(8), intent(in) :: first, last, step
    integer, intent(in) :: expected
    integer(8) :: i
    integer :: trips
    trips = 0
    !$acc parallel loop tile(16) reduction(+:trips)
    do i = first, last, step
      trips = trips + 1
    end do
    if (trips /= expected) error stop 2
  end subroutine

  subroutine wide_ascending(first, last, expected)
    integer(8), intent(in) :: first, last
    integer, intent(in) :: expected
    integer(8) :: i
    integer :: trips
    trips = 0
    !$acc parallel loop tile(16) reduction(+:trips)
    do i = first, last
      trips = trips + 1
    end do
    if (trips /= expected) error stop 3
  end subroutine
end program
