! An inner loop lists the outer loop's index as private, and expects it to keep its value, as applications do.
program trap_private_outer_index
  implicit none
  integer :: a(3, 4), j, k

  !$acc kernels copyout(a)
  !$acc loop independent
  do k = 1, 4
    !$acc loop independent private(j, k)
    do j = 1, 3
      a(j, k) = 10*k + j
    end do
  end do
  !$acc end kernels
  if (any(a(2, :) /= [12, 22, 32, 42])) error stop 1
  print '(a)', 'ok'
end program trap_private_outer_index
