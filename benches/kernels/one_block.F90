! Data blocked for a GPU, in one block: the gang loop has a single iteration.
#ifndef SIZE
#define SIZE 100000
#endif
program one_block
  implicit none
  integer, parameter :: n = SIZE, steps = 400
  real(8), allocatable :: q(:, :)
  integer(8) :: start, finish, rate
  integer :: i, part, parts, step
  parts = 1 + command_argument_count()
  allocate(q(n, parts), source=0d0)
  !$acc data copy(q)
  call system_clock(start)
  do step = 1, steps
    !$acc parallel loop gang
    do part = 1, parts
      !$acc loop vector
      !$omp parallel do
      do i = 1, n
        q(i, part) = exp(-q(i, part))
      end do
    end do
  end do
  call system_clock(finish, rate)
  !$acc end data
  if (.not. all(abs(q - exp(-q)) < 1d-12)) error stop 'wrong result'
  print '(a, f10.5)', 'seconds ', real(finish - start, 8) / rate
  print '(a)', 'ok'
end program
