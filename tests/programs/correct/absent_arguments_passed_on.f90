! A construct passes on optional arguments, which stay absent in its copies.
program absent_arguments_passed_on
  implicit none
  integer, allocatable :: held(:)
  held = [1, 2, 3]
  call use_all(3, 0)
  call use_all(11, 7, 7, [1, 2], held)
  print '(a)', 'ok'
contains
  subroutine use_all(expected, alone, one, many, held)
    integer :: expected, alone, a(40, 3), i, j
    integer, optional :: one, many(:)
    integer, optional, allocatable :: held(:)
    !$acc parallel loop firstprivate(many, held)
    do j = 1, 3
      a(1, j) = first(one) + second(many) + second_held(held)
    end do
    if (any(a(1, :) /= expected)) error stop 1
    !$acc parallel loop gang copyin(one) copyout(a)
    do j = 1, 3
      a(1, j) = first(one)
      !$acc loop vector
      do i = 2, 40
        a(i, j) = first(one)
      end do
    end do
    if (any(a /= max(alone, 1))) error stop 2
  end subroutine
  integer function first(x)
    !$acc routine seq
    integer, optional :: x
    first = 1
    if (present(x)) first = x
  end function
  integer function second(x)
    !$acc routine seq
    integer, optional :: x(:)
    second = 1
    if (present(x)) second = x(2)
  end function
  integer function second_held(x)
    !$acc routine seq
    integer, optional, allocatable :: x(:)
    second_held = 1
    if (present(x)) second_held = x(2)
  end function
end program
