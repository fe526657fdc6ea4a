! An array assignment, a `where` and a `sum` in `kernels`, beside one OpenMP loop that does all three.
#ifndef SIZE
#define SIZE 400
#endif
program array_statements
  implicit none
  integer, parameter :: n = SIZE, steps = 400
  real(8), allocatable :: water(:, :), limit(:, :), rain(:, :)
  real(8) :: total
  integer(8) :: start, finish, rate
  integer :: i, j, step
  allocate(water(n, n), limit(n, n), rain(n, n), source=1d0)
  !$acc data copy(water) create(limit) copyin(rain)
  call system_clock(start)
  do step = 1, steps
#ifdef _OPENACC
    !$acc kernels
    limit(:, :) = exp(-water) * rain
    where (water > limit) water = 0.5d0 * (water + limit)
    total = sum(water * rain)
    !$acc end kernels
#else
    total = 0
    !$omp parallel do reduction(+:total)
    do j = 1, n
      do i = 1, n
        limit(i, j) = exp(-water(i, j)) * rain(i, j)
        if (water(i, j) > limit(i, j)) water(i, j) = 0.5d0 * (water(i, j) + limit(i, j))
        total = total + water(i, j) * rain(i, j)
      end do
    end do
#endif
  end do
  call system_clock(finish, rate)
  !$acc end data
  if (.not. abs(total / n / n - exp(-water(1, 1))) < 1d-9) error stop 'wrong result'
  print '(a, f10.5)', 'seconds ', real(finish - start, 8) / rate
  print '(a)', 'ok'
end program
