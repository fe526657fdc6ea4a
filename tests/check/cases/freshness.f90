! --- copyin_for_copy
program p
  real :: a(8)
  integer :: i
  a = 1
  !$acc parallel loop copyin(a) ! fault
  !$acc parallel loop copy(a) ! mend
  do i = 1, 8
    a(i) = 2 * a(i)
  end do
  print *, a ! expect: stale-host
end
! --- convergence_test
program p
  real :: a(8), error
  integer :: i
  a = 1
  error = 1
  !$acc data copy(a, error)
  do while (error > 1e-3) ! expect: stale-host
    !$acc serial present(error)
    error = error / 2
    !$acc end serial
    !$acc update self(error) ! mend
  end do
  !$acc end data
end
! --- periodic_output
program p
  real :: a(8)
  integer :: step, n
  read *, n
  a = 1
  !$acc data copy(a)
  do step = 1, n
    !$acc kernels
    a = a + 1
    !$acc end kernels
    !$acc update self(a) if(mod(step, 10) == 0) ! mend
    if (mod(step, 10) == 0) print *, maxval(a) ! expect: stale-host
  end do
  !$acc end data
end
! --- half_updated
program p
  real :: a(8)
  !$acc data create(a)
  !$acc kernels
  a = 1
  !$acc end kernels
  !$acc update self(a(1:4))
  print *, a(2), sum(a(:4))
  !$acc update self(a(5:8)) ! mend
  print *, a(7) ! expect: stale-host
  !$acc end data
end
! --- boundary_set_on_the_host
program p
  real, allocatable :: u(:), v(:)
  integer :: i, n, step
  read *, n
  allocate(u(0:n + 1), v(n))
  u = 0
  !$acc data copyin(u) copyout(v)
  do step = 1, 100
    !$acc parallel loop
    do i = 1, n
      v(i) = u(i - 1) + u(i + 1) ! expect: stale-device
    end do
    u(0) = step
    !$acc update device(u(0:0)) ! mend
  end do
  !$acc end data
end
! --- accumulator_reset_on_the_host
program p
  real :: total
  integer :: i
  total = 5
  !$acc data copy(total)
  total = 0
  !$acc update device(total) ! mend
  !$acc parallel loop reduction(+:total)
  do i = 1, 8
    total = total + i ! expect: stale-device
  end do
  !$acc end data
end
! --- component
module m
  type model
    real :: dt, rate
  end type
contains
  real function advance(s)
    !$acc routine seq
    type(model), intent(in) :: s
    advance = s%rate
    advance = advance * s%dt ! expect: stale-device
  end function
end module
program p
  use m
  type(model) :: s
  real :: x
  s = model(1, 2)
  !$acc data copyin(s)
  s%dt = 3
  !$acc update device(s%rate) ! fault
  !$acc update device(s%dt) ! mend
  !$acc serial copyout(x)
  x = advance(s)
  !$acc end serial
  !$acc end data
end
! --- declared_scalar_without_a_clause
module m
  real :: gain
  !$acc declare create(gain)
end module
program p
  use m
  real :: a(8)
  integer :: i
  gain = 2
  !$acc update device(gain) ! mend
  !$acc parallel loop
  do i = 1, 8
    a(i) = gain ! expect: uninitialized-device
  end do
end
! --- recurrence
program p
  real :: a(8)
  integer :: i
  !$acc serial copyout(a)
  a(1) = 1
  do i = 2, 8
    a(i) = a(i) + 1 ! fault ! expect: uninitialized-device
    a(i) = a(i - 1) + 1 ! mend
  end do
  !$acc end serial
  print *, a
end
! --- interior_only
program p
  real :: a(6, 6)
  integer :: i, j
  a = 0
  !$acc parallel loop copyout(a) ! fault
  !$acc parallel loop copy(a) ! mend
  do j = 2, 5
    do i = 2, 5
      a(i, j) = 1
    end do
  end do
  print *, a(2:5, 2:5)
  print *, sum(a) ! expect: uninitialized-device
end
! --- second_copyin_moves_nothing
program p
  use openacc
  real :: a(8), b(8)
  a = 1
  call acc_copyin(a)
  read *, a
  call acc_update_device(a) ! mend
  !$acc kernels copyin(a) copyout(b)
  b = a ! expect: stale-device
  !$acc end kernels
  call acc_delete(a)
end
! --- common_block
subroutine show()
  real :: a(8), b(8)
  common /state/ a, b
  print *, a
  print *, b ! expect: stale-host
end
program p
  real :: a(8), b(8)
  common /state/ a, b
  a = 0
  !$acc data create(b)
  !$acc kernels
  b = 1
  !$acc end kernels
  !$acc update self(b) ! mend
  call show()
  !$acc end data
end
! --- swapped_pointers
program p
  real, pointer :: old(:), new(:), swap(:)
  integer :: i, step
  allocate(old(8), new(8))
  old = 1
  !$acc enter data copyin(old) create(new)
  do step = 1, 3
    !$acc parallel loop present(old, new)
    do i = 1, 8
      new(i) = old(i) + 1
    end do
    swap => old
    old => new
    new => swap
  end do
  !$acc update self(new) ! fault
  !$acc update self(old) ! mend
  print *, old ! expect: stale-host
  !$acc exit data delete(old, new)
  deallocate(old, new)
end
! --- local_part_of_a_decomposition
program p
  real, allocatable :: u(:)
  integer :: i, first, last, n
  logical :: forward
  read *, first, last, forward
  n = last - first + 1
  allocate(u(0:n + 1))
  !$acc data create(u)
  if (forward) then
    !$acc kernels
    u(1:n) = 1
    !$acc end kernels
  else
    !$acc kernels
    u(1:n) = -1
    !$acc end kernels
  end if
  !$acc update self(u(1:n)) ! mend
  do i = 1, n
    print *, u(i) ! expect: stale-host
  end do
  !$acc end data
end
! --- a_scalar_that_only_the_construct_has
program p
  real :: a(8)
  logical :: is_bad
  read *, a
  is_bad = .false.
  !$acc parallel loop copyin(a) ! fault
  !$acc parallel loop copyin(a) reduction(.or.:is_bad) ! mend
  do i = 1, 8
    if (a(i) < 0) is_bad = .true.
  end do
  if (is_bad) stop ! expect: stale-host
end
! --- a_stretch_between_ends_that_are_looked_up
program p
  real :: a(100)
  integer :: ends(2), n, i
  read *, n
  ends = [(i*n/2, i=1, 2)]
  !$acc data create(a)
  !$acc parallel loop
  do i = 1, n
    a(i) = i
  end do
  !$acc update self(a) ! mend
  print *, a(ends(1):ends(2)) ! expect: stale-host
  !$acc end data
end
! --- an_upload_may_replace_zeros
program p
  real :: a(8)
  a = 1
  !$acc data create(a)
  !$acc kernels
  a = 0
  a = a + 2 ! fault
  !$acc end kernels
  !$acc update device(a)
  !$acc end data
  print *, a ! expect: stale-host
end
