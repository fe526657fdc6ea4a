! A `block` holds the loops of a construct, and a variable of its own.
program p
  implicit none
  integer :: a(100), i
  !$acc parallel num_gangs(1) copyout(a)
  block
    integer :: offset
    offset = 5
    a(1) = 0
    !$acc loop vector
    do i = 1, 100
      a(i) = i + offset
    end do
    a(1) = -1
  end block
  !$acc end parallel
  if (a(1) /= -1 .or. any(a(2:) /= [(i + 5, i = 2, 100)])) error stop 1
  print '(a)', 'ok'
end
