! A parent is mapped before its component, whatever name the component has.
program clause_order
  implicit none
  type grid
    real :: cells(8)
    real :: scale
  end type
  type(grid) :: g
  integer :: i
  g = grid(1, 3)
  associate (cells => g%cells)
    !$acc data copy(cells, g)
    !$acc parallel loop present(cells, g)
    do i = 1, 8
      cells(i) = cells(i) * g%scale
    end do
    !$acc end data
  end associate
  if (any(g%cells /= 3)) error stop 'wrong'
  print '(a)', 'ok'
end program
