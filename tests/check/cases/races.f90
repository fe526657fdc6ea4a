! --- sum_without_reduction
program p
  real :: a(100), s, m
  a = 1; s = 0; m = 0
  !$acc parallel loop gang reduction(+:s) ! fault
  !$acc parallel loop gang reduction(+:s) reduction(max:m) ! mend
  do i = 1, 100
    s = s + a(i)
    m = max(m, a(i) + i) ! expect: race
  end do
  print *, s
end
! --- only_the_inner_loop_reduces
program p
  real :: a(10, 10), s
  a = 1; s = 0
  !$acc kernels
  !$acc loop independent gang ! fault
  !$acc loop independent gang reduction(+:s) ! mend
  do j = 1, 10
    !$acc loop independent vector reduction(+:s) ! expect: race
    do i = 1, 10
      s = s + a(i, j)
    end do
  end do
  !$acc end kernels
  print *, s
end
! --- lanes_share_what_their_gang_has
program p
  real :: a(10, 10), w(3)
  !$acc parallel loop gang private(w) copyout(a)
  do j = 1, 10
    !$acc loop vector ! fault
    !$acc loop vector private(w) ! mend
    do i = 1, 10
      w(1) = i * j ! expect: race
      t = w(1) + 1
      a(i, j) = t
    end do
  end do
end
! --- work_array_of_a_routine
module m
contains
  subroutine column(w, j, total)
    !$acc routine seq
    real :: w(4)
    do k = 1, 4
      w(k) = j + k ! expect: race
    end do
    total = sum(w)
  end
end
program p
  use m
  real :: a(10), w(4)
  !$acc parallel loop copyout(a) ! fault
  !$acc parallel loop copyout(a) private(w) ! mend
  do j = 1, 10
    call column(w, j, a(j))
  end do
end
! --- module_variable_as_a_temporary
module m
  real :: t ! fault
  !$acc declare create(t) ! fault
contains
  real function f(i)
    !$acc routine seq
    t = 2 * i ! expect: race
    f = t * t
  end
end
program p
  use m
  real :: a(10)
  !$acc parallel loop copyout(a)
  do i = 1, 10
    a(i) = f(i)
  end do
end
! --- false_independent
program p
  real :: a(100)
  a = [(i, i = 1, 100)]
  !$acc kernels
  !$acc loop independent
  do i = 2, 100 ! fault
  do i = 2, 100, 2 ! mend
    a(i) = a(i) + a(i - 1) ! expect: race
  end do
  !$acc end kernels
end
! --- a_collapsed_index_is_missing
program p
  real :: a(10, 10), rows(10)
  a = 1; rows = 0
  !$acc parallel loop collapse(2)
  do j = 1, 10
    do i = 1, 10
      !$acc atomic update ! mend
      rows(i) = rows(i) + a(i, j) ! expect: race
    end do
  end do
end
! --- more_iterations_than_bins
program p
  integer :: bins(4), key(100)
  bins = 0; key = [(mod(i, 4) + 1, i = 1, 100)]
  !$acc parallel loop
  do i = 1, 100
    !$acc atomic update ! mend
    bins(key(i)) = bins(key(i)) + 1 ! expect: race
  end do
end
! --- no_barrier_between_gang_loops
program p
  real :: a(0:11), b(10)
  a = 0
  !$acc parallel ! fault
  !$acc kernels ! mend
  !$acc loop independent gang
  do i = 1, 10
    a(i) = i
  end do
  !$acc loop independent gang
  do i = 1, 10
    b(i) = a(i + 1) - a(i - 1) ! expect: race
  end do
  !$acc end parallel ! fault
  !$acc end kernels ! mend
end
! --- what_only_looks_like_a_race
program p
  real :: a(10, 10), b(10), own(4), total(4)
  integer :: order(10), flag(1), next, slot
  a = 1; total = 0; flag = 0; next = 0
  order = [(11 - i, i = 1, 10)]
  !$acc parallel copyout(b)
  !$acc loop gang(static:1)
  do i = 1, 10
    t = a(i, 1)
    if (t > 0) flag(1) = 1
    b(i) = t
  end do
  !$acc loop gang(static:1)
  do i = 1, 10
    b(i) = b(i) + 1
    do k = 2, 10
      a(i, k) = a(i, k - 1) + b(i)
    end do
  end do
  !$acc end parallel
  !$acc parallel loop copy(next)
  do i = 1, 10
    b(order(i)) = b(order(i)) + i
    !$acc atomic capture
    next = next + 1
    slot = next
    !$acc end atomic
    a(slot, 1) = i
  end do
  !$acc parallel private(own)
  own = 0
  !$acc loop gang
  do i = 1, 10
    own(1) = own(1) + i
  end do
  !$acc atomic update
  total(1) = total(1) + own(1)
  !$acc end parallel
  !$acc parallel loop
  do j = 1, 10
    do i = j + 1, 10
      a(i, j) = a(j, i)
    end do
  end do
end
! --- elements_as_arguments
program elements_as_arguments
  integer, parameter :: n = 100
  integer :: i
  real :: a(n), b(n)
  !$acc parallel loop copyout(a, b)
  do i = 1, n
    a(i) = i
    call halve(a(i), b(i))
  end do
contains
  subroutine halve(whole, half)
    !$acc routine seq
    real :: whole, half
    half = whole / 2
  end subroutine
end
