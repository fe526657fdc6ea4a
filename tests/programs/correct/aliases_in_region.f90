! Two names for one array still overlap in a region, and an assignment on the host still reallocates.
module m
  integer, target :: g(8)
contains
  subroutine shift(from, to)
    integer, target :: from(:), to(:)
    !$acc kernels present(from, to)
    to = from
    !$acc end kernels
  end
end
program p
  use m
  implicit none
  integer :: a(8), i
  integer, pointer :: q(:)
  integer, allocatable :: grown(:)
  logical :: away = .false.
  a = [(i, i = 1, 8)]
  g = a
  q => g(1:7)
  !$acc data copy(a, g)
  associate (head => a(1:7))
    !$acc kernels
    a(2:8) = head
    !$acc end kernels
  end associate
  !$acc kernels
  g(2:8) = q
  !$acc end kernels
  call shift(g(1:7), g(2:8))
  !$acc end data
  !$acc kernels if(away)
  grown = a
  !$acc end kernels
  if (any(grown /= [1, 1, 2, 3, 4, 5, 6, 7]) .or. any(g /= [1, 1, 1, 2, 3, 4, 5, 6])) error stop 1
  print '(a)', 'ok'
end
