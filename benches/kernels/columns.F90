! Column physics: each column has a private automatic array, and calls a sequential routine.
#ifndef SIZE
#define SIZE 1000
#endif
module physics
  implicit none
contains
  pure real(8) function cooled(t)
    !$acc routine seq
    real(8), intent(in) :: t
    cooled = t - 0.25d0 * (t - 8)
  end function

  subroutine overturn(t)
    real(8), intent(inout) :: t(:, :)
    real(8) :: profile(size(t, 1))
    integer :: level, column
    !$acc parallel loop gang private(profile) present(t)
    !$omp parallel do private(profile)
    do column = 1, size(t, 2)
      !$acc loop vector
      do level = 1, size(t, 1)
        profile(level) = cooled(t(level, column))
      end do
      t(:, column) = profile(size(t, 1):1:-1)
    end do
  end subroutine
end module

program columns
  use physics
  implicit none
  integer, parameter :: n = SIZE, steps = 5000
  real(8), allocatable :: t(:, :)
  integer(8) :: start, finish, rate
  integer :: step
  allocate(t(90, n), source=20d0)
  !$acc data copy(t)
  call system_clock(start)
  do step = 1, steps
    call overturn(t)
  end do
  call system_clock(finish, rate)
  !$acc end data
  if (.not. all(abs(t - 8) < 1d-12)) error stop 'wrong result'
  print '(a, f10.5)', 'seconds ', real(finish - start, 8) / rate
  print '(a)', 'ok'
end program
