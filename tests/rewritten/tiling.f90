! Tiled loops visit every iteration once, tile by tile, whichever way they step.
program tiling
  implicit none
  call check_order()
  call check_steps(1, 10, 3)
  call check_steps(10, 1, -3)
  call check_steps(23, -4, -1)
  call check_steps(5, 4, 1)
  call check_three_deep()
  call check_narrow()
  print '(a)', 'ok'
contains
  subroutine check_order()
    integer :: turn(3, 3), next, i, j
    next = 0
    !$acc serial loop tile(2, 2) copy(next, turn)
    do j = 1, 3
      do i = 3, 1, -1
        next = next + 1
        turn(i, j) = next
      end do
    end do
    if (any(turn /= reshape([5, 2, 1, 6, 4, 3, 9, 8, 7], [3, 3]))) error stop 1
  end subroutine

  subroutine check_steps(first, last, step)
    integer, intent(in) :: first, last, step
    integer :: visits(-9:30), expected(-9:30), i
    visits = 0
    expected = 0
    expected(first:last:step) = 1
    !$acc parallel loop tile(2) copy(visits)
    do i = first, last, step
      visits(i) = visits(i) + 1
    end do
    if (any(visits /= expected)) error stop 2
  end subroutine

  subroutine check_three_deep()
    integer :: visits(7, 40, 5), total, i, j, k
    visits = 0
    total = 0
    !$acc parallel loop gang vector tile(2, *, 3) copy(visits) reduction(+:total)
    do k = 1, 5
      do j = 1, 40
        do i = 1, 7
          visits(i, j, k) = visits(i, j, k) + 1
          total = total + i
        end do
      end do
    end do
    if (any(visits /= 1) .or. total /= 28*200) error stop 3
  end subroutine

  ! The last tile ends past the largest value of the index's type.
  subroutine check_narrow()
    integer :: visits(120)
    integer(1) :: i
    visits = 0
    !$acc parallel loop tile(*) copy(visits)
    do i = 1_1, 120_1
      visits(i) = visits(i) + 1
    end do
    if (any(visits /= 1)) error stop 4
  end subroutine
end program
