! A function's result that is computed on the device reaches both copies of the variable that it is assigned to.
module doubling
  implicit none
contains
  function on_device(n, a) result(r)
    integer, intent(in) :: n
    real, intent(in) :: a(n)
    real :: r(n)
    integer :: i
    !$acc parallel loop copyin(a) copyout(r)
    do i = 1, n
      r(i) = 2 * a(i)
    end do
  end function
  function passed_on(n, a) result(r)
    integer, intent(in) :: n
    real, intent(in) :: a(n)
    real :: r(n)
    r = on_device(n, a)
  end function
  function on_host(a) result(r)
    real, intent(in) :: a(3)
    real :: r(3)
    r = 2 * a
  end function
  subroutine check(n, a)
    integer, intent(in) :: n
    real, intent(in) :: a(n)
    real :: plain(n), kept(n), absent(n), columns(n, 2)
    real, allocatable :: grown(:)
    plain = 0
    kept = 7
    columns = 0
    !$acc enter data copyin(plain, kept, columns)
    plain = on_device(n, a)
    columns(:, 2) = passed_on(n, a)
    kept = on_host(a)
    absent = on_device(n, a)
    grown = on_device(n, a)
    if (any(plain /= 2 * a) .or. any(kept /= 2 * a) .or. any(absent /= 2 * a) .or. any(grown /= 2 * a)) error stop 1
    !$acc exit data copyout(plain, kept, columns)
    if (any(plain /= 2 * a) .or. any(kept /= 7)) error stop 2
    if (any(columns(:, 1) /= 0) .or. any(columns(:, 2) /= 2 * a)) error stop 3
  end subroutine
end module
program function_result
  use doubling
  call check(3, [1.0, 2.0, 3.0])
  print '(a)', 'ok'
end program
