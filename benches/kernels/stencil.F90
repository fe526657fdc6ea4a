! A five-point stencil on assumed-shape arrays, with the largest change as a reduction.
#ifndef SIZE
#define SIZE 800
#endif
program stencil
  implicit none
  integer, parameter :: n = SIZE, steps = 200
  real(8), allocatable :: u(:, :), v(:, :)
  real(8) :: change
  integer(8) :: start, finish, rate
  integer :: i, step
  allocate(u(n, n), v(n, n))
  u = spread([(real(i, 8), i = 1, n)], 2, n)
  v = u
  u(n / 2, n / 2) = u(n / 2, n / 2) + 1
  !$acc data copy(u) copyin(v)
  call system_clock(start)
  do step = 1, steps
    call smooth(u, v, change)
    call smooth(v, u, change)
  end do
  call system_clock(finish, rate)
  !$acc end data
  if (.not. (change > 0 .and. change < 0.1 .and. abs(u(3, 3) - 3) < 0.01)) error stop 'wrong result'
  print '(a, f10.5)', 'seconds ', real(finish - start, 8) / rate
  print '(a)', 'ok'
contains
  subroutine smooth(old, new, change)
    real(8), intent(in) :: old(:, :)
    real(8), intent(inout) :: new(:, :)
    real(8), intent(out) :: change
    integer :: i, j
    change = 0
    !$acc parallel loop collapse(2) reduction(max:change) present(old, new)
    !$omp parallel do reduction(max:change)
    do j = 2, size(old, 2) - 1
      do i = 2, size(old, 1) - 1
        new(i, j) = 0.2d0 * (old(i, j) + old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))
        change = max(change, abs(new(i, j) - old(i, j)))
      end do
    end do
  end subroutine
end program
