! Loops below the gang level fill a gang's own data whole, and a gang keeps its data from one loop to the next.
program gang_private_state
  implicit none
  integer, parameter :: n = 1000
  integer :: table(8), a(n), i, k, norm, partial, total
  integer(1) :: small
  integer :: visits(-100:100)

  total = 0
  !$acc parallel private(table, partial) copyout(a) copy(total)
  !$acc loop vector
  do k = 1, 8
    table(k) = k
  end do
  norm = 0
  !$acc loop vector reduction(+:norm)
  do k = 1, 8
    norm = norm + table(k)
  end do
  partial = 0
  !$acc loop gang
  do i = 1, n
    a(i) = table(mod(i, 8) + 1) + norm
    partial = partial + 1
  end do
  !$acc atomic
  total = total + partial
  !$acc end parallel
  if (total /= n .or. any(a /= [(mod(i, 8) + 37, i = 1, n)])) error stop 1

  visits = 0
  !$acc parallel loop
  do small = 100, -100, -1
    visits(small) = visits(small) + 1
  end do
  if (any(visits /= 1)) error stop 2
  print '(a)', 'ok'
end program gang_private_state
