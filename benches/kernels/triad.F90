! Memory bandwidth: a = b + s * c on arrays that no cache holds.
#ifndef SIZE
#define SIZE 6000000
#endif
#ifndef STEPS
#define STEPS 50
#endif
program triad
  implicit none
  integer, parameter :: n = SIZE, steps = STEPS
  real(8), allocatable :: a(:), b(:), c(:)
  integer(8) :: start, finish, rate
  integer :: i, step
  allocate(a(n), b(n), c(n))
  a = 0; b = 2; c = 3
  !$acc data copy(a) copyin(b, c)
  call system_clock(start)
  do step = 1, steps
    !$acc parallel loop
    !$omp parallel do
    do i = 1, n
      a(i) = b(i) + step * c(i)
    end do
  end do
  call system_clock(finish, rate)
  !$acc end data
  if (any(a /= 2 + 3 * steps)) error stop 'wrong result'
  print '(a, f10.5)', 'seconds ', real(finish - start, 8) / rate
  print '(a)', 'ok'
end program
