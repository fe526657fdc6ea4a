! No clause says how `a`, `x` and `y` reach the device: `--acc-pipeline` adds those that OpenACC implies.
subroutine saxpy(n, a, x, y)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: a, x(n)
  real, intent(inout) :: y(n)
  integer :: i

  !$acc parallel loop
  do i = 1, n
    y(i) = a * x(i) + y(i)
  end do
end subroutine
