! Pointer components, which a compiler may vectorise only because the loop is independent.
#ifndef SIZE
#define SIZE 300
#endif
program pointer_fields
  implicit none
  integer, parameter :: n = SIZE, steps = 4000
  type grid
    real, pointer, contiguous :: height(:, :), slope(:, :)
  end type
  type(grid) :: land
  real :: steepest
  integer(8) :: start, finish, rate
  integer :: i, step
  allocate(land%height(n, n), land%slope(n, n))
  land%height = spread([(real(mod(i, 7)), i = 1, n)], 2, n)
  !$acc data copyin(land)
  !$acc data copyin(land%height) create(land%slope)
  call system_clock(start)
  do step = 1, steps
    call survey(land, steepest)
  end do
  call system_clock(finish, rate)
  !$acc end data
  !$acc end data
  if (steepest /= -6) error stop 'wrong result'
  print '(a, f10.5)', 'seconds ', real(finish - start, 8) / rate
  print '(a)', 'ok'
contains
  subroutine survey(land, steepest)
    type(grid), intent(inout) :: land
    real, intent(out) :: steepest
    integer :: i, j
    steepest = 0
    !$acc parallel loop gang reduction(min:steepest) present(land)
    !$omp parallel do reduction(min:steepest)
    do j = 1, n
      !$acc loop vector reduction(min:steepest)
      !$omp simd reduction(min:steepest)
      do i = 2, n
        land%slope(i, j) = land%height(i, j) - land%height(i - 1, j)
        steepest = min(steepest, land%slope(i, j))
      end do
    end do
  end subroutine
end program
