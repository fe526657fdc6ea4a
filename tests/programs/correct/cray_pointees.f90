! A Cray pointee is mapped like any array, and each iteration may aim its own.
program cray_pointees
  implicit none
  integer :: store(64, 8), whole(512), column(64), i, j
  pointer (to_whole, whole), (to_column, column)
  store = 1
  to_whole = loc(store)
  !$acc parallel loop
  do i = 1, 512
    whole(i) = whole(i) + i
  end do
  !$acc data copy(whole)
  !$acc kernels present(whole)
  whole = 2*whole
  !$acc end kernels
  !$acc end data
  !$acc parallel loop private(to_column) copy(store)
  do j = 1, 8
    to_column = loc(store(1, j))
    do i = 1, 64
      column(i) = column(i) + j
    end do
  end do
  if (any(store /= reshape([((2*(1 + i + 64*(j - 1)) + j, i=1, 64), j=1, 8)], [64, 8]))) error stop
  print '(a)', 'ok'
end program
