! The cost of a launch: very many short loops on a queue.
#ifndef SIZE
#define SIZE 1500
#endif
program short_loops
  implicit none
  integer, parameter :: n = SIZE, steps = 200000
  real(8), allocatable :: position(:), speed(:)
  integer(8) :: start, finish, rate
  integer :: i, step
  allocate(position(n), source=0d0)
  allocate(speed(n), source=2d0)
  !$acc data copy(position) copyin(speed)
  call system_clock(start)
  do step = 1, steps
    !$acc parallel loop async(1)
    !$omp parallel do
    do i = 1, n
      position(i) = position(i) + 0.5d0 * speed(i)
    end do
  end do
  !$acc wait
  call system_clock(finish, rate)
  !$acc end data
  if (any(position /= steps)) error stop 'wrong result'
  print '(a, f10.5)', 'seconds ', real(finish - start, 8) / rate
  print '(a)', 'ok'
end program
