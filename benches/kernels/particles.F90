! The potential of each particle from all others: a sum in a vector loop inside a gang loop.
#ifndef SIZE
#define SIZE 6000
#endif
program particles
  implicit none
  integer, parameter :: n = SIZE, steps = 8
  real(8), allocatable :: x(:), y(:), potential(:)
  real(8) :: own
  integer(8) :: start, finish, rate
  integer :: i, j, step
  allocate(x(n), y(n), potential(n))
  x = [(cos(8 * atan(1d0) * i / n), i = 1, n)]
  y = [(sin(8 * atan(1d0) * i / n), i = 1, n)]
  !$acc data copyin(x, y) copyout(potential)
  call system_clock(start)
  do step = 1, steps
    !$acc parallel loop gang private(own)
    !$omp parallel do private(own)
    do i = 1, n
      own = 0
      !$acc loop vector reduction(+:own)
      !$omp simd reduction(+:own)
      do j = 1, n
        own = own + step / sqrt((x(i) - x(j))**2 + (y(i) - y(j))**2 + 1)
      end do
      potential(i) = own
    end do
  end do
  call system_clock(finish, rate)
  !$acc end data
  if (.not. all(abs(potential / sum(steps / sqrt((x(1) - x)**2 + (y(1) - y)**2 + 1)) - 1) < 1d-10)) error stop 'wrong result'
  print '(a, f10.5)', 'seconds ', real(finish - start, 8) / rate
  print '(a)', 'ok'
end program
