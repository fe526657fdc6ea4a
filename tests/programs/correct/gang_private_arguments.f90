! Loops below the gang level fill a gang's own variables whole, also through dummy arguments, calls and atomics.
module fillers
  implicit none
contains
  subroutine prepare(table, total, flag)
    !$acc routine gang
    integer :: table(9), total, flag, k
    !$acc loop vector
    do k = 1, 9
      table(k) = k
    end do
    !$acc loop vector reduction(+:total)
    do k = 1, 9
      total = total + k
    end do
    !$acc loop vector
    do k = 1, 9
      if (k == 2) flag = 100
    end do
  end subroutine prepare

  ! An `auto` loop with no level is for the gangs to share.
  subroutine increment(values)
    !$acc routine gang
    integer :: values(90), k
    !$acc loop auto
    do k = 1, 90
      values(k) = values(k) + 1
    end do
  end subroutine increment

  subroutine set(value)
    !$acc routine seq
    integer :: value
    value = 1000
  end subroutine set
end module fillers

program gang_private_arguments
  use fillers
  implicit none
  integer :: a(90), table(9), total, flag, counter, lent, i

  !$acc parallel private(table, total, flag, counter, lent) copyout(a)
  table = 0
  total = 0
  flag = 0
  counter = 0
  lent = 0
  call prepare(table, total, flag)
  !$acc loop vector
  do i = 1, 9
    !$acc atomic
    counter = counter + 1
  end do
  !$acc loop vector
  do i = 1, 9
    if (i == 2) call set(lent)
  end do
  !$acc loop gang
  do i = 1, 90
    a(i) = sum(table) + total + flag + counter + lent
  end do
  !$acc end parallel
  if (any(a /= 1199)) error stop 1

  !$acc parallel copy(a)
  call increment(a)
  !$acc end parallel
  if (any(a /= 1200)) error stop 2
  print '(a)', 'ok'
end program gang_private_arguments
