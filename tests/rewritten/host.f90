! With every directive turned into host code, loops, atomics and private variables still do what they did.
module histograms
  implicit none
contains
  subroutine count_odd(values, odd, tickets)
    !$acc routine vector
    integer, intent(in) :: values(:)
    integer, intent(inout) :: odd
    integer, intent(out) :: tickets(:)
    integer :: i
    !$acc loop vector
    do i = size(values), 1, -1
      !$acc atomic capture
      tickets(i) = odd
      odd = odd + mod(values(i), 2)
      !$acc end atomic
    end do
  end subroutine
end module

program host
  use histograms
  implicit none
  integer :: values(5), tickets(5), odd, last, work(64), shifted(0:3), i, j
  integer(8) :: total

  values = [1, 2, 3, 5, 8]
  odd = 0
  !$acc enter data copyin(values)
  !$acc data copy(odd) copyout(tickets)
  !$acc parallel num_gangs(1) present(values)
  call count_odd(values, odd, tickets)
  !$acc end parallel
  !$acc end data
  if (odd /= 3 .or. any(tickets /= [2, 2, 1, 0, 0])) error stop 1

  ! A copy made for each of these outer iterations would overflow the stack.
  work = 7
  total = 0
  !$acc parallel loop reduction(+:total)
  do j = 1, 200000
    !$acc loop private(work) reduction(+:total)
    do i = 1, 2
      work(i) = j
      total = total + work(i)
    end do
  end do
  if (total /= 200000_8*200001_8 .or. any(work /= 7)) error stop 2

  ! flang's recipes for an array with its own lower bound, and for a section, do not have the variable's type.
  shifted = 4
  !$acc serial private(shifted) firstprivate(work(2:3)) copyout(last)
  shifted(0) = work(3)
  work(2) = 1
  last = shifted(0) + work(2)
  !$acc end serial
  if (last /= 8 .or. any(shifted /= 4) .or. any(work /= 7)) error stop 4

  !$acc serial loop copy(last) present(values)
  do i = 1, 5
    if (mod(values(i), 2) == 0) then
      cycle
    end if
    !$acc atomic write
    last = values(i)
  end do
  !$acc exit data delete(values)
  if (last /= 5) error stop 3
  print '(a)', 'ok'
end program
