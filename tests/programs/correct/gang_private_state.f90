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

  call first_zeros()
  print '(a)', 'ok'
contains
  ! The variable of an inner loop that is left early is private, also under default(none).
  subroutine first_zeros()
    integer :: rows(200, 2000), first(2000), i, j
    rows = 1
    do j = 1, 2000
      rows(mod(j, 200) + 1, j) = 0
    end do
    !$acc parallel loop default(none) copyin(rows) copyout(first)
    do j = 1, 2000
      do i = 1, 200
        if (rows(i, j) == 0) exit
      end do
      first(j) = i
    end do
    if (any(first /= [(mod(j, 200) + 1, j = 1, 2000)])) error stop 3
  end subroutine first_zeros
end program gang_private_state
