! --- filled_under_one_option_only
program p
  real :: a(8), b(8)
  logical :: restart
  read *, restart
  a = 1
  !$acc data create(a) copyout(b)
  if (restart) then ! mend
    !$acc update device(a) ! mend
  end if ! mend
  if (.not. restart) then
    !$acc kernels
    a = 0
    !$acc end kernels
  end if
  !$acc kernels
  b = a ! expect: uninitialized-device
  !$acc end kernels
  !$acc end data
end
! --- mapped_under_another_option
program p
  real :: a(8)
  logical :: early, late
  read *, early, late
  a = 0
  !$acc data copyin(a) if(early) ! fault
  !$acc data copyin(a) if(early .or. late) ! mend
  if (late) then
    !$acc update self(a) ! expect: not-present
  end if
  !$acc end data
end
! --- dozens_of_allocated_guards
module m
  type field
    real, allocatable :: x(:)
  end type
  type(field) :: f(16), g(16)
contains
  subroutine up(it)
    type(field) :: it
    !$acc enter data copyin(it%x) if(allocated(it%x))
  end
  subroutine down(it)
    type(field) :: it
    !$acc exit data delete(it%x) if(allocated(it%x))
  end
end
program p
  use m
  logical :: wanted(32)
  read *, wanted
  do k = 1, 16
    if (wanted(k)) allocate(f(k)%x(8), source=1.)
    if (wanted(16 + k)) allocate(g(k)%x(8), source=1.)
    call up(f(k))
    call up(g(k))
  end do
  if (allocated(g(3)%x)) call twice(g(3)%x)
  !$acc update self(g(3)%x) if(allocated(g(3)%x)) ! mend
  do k = 1, 16
    call down(f(k))
    call down(g(k))
  end do
  if (wanted(19)) print *, g(3)%x ! expect: stale-host
end
subroutine twice(x)
  real :: x(8)
  !$acc kernels present(x)
  x = 2 * x
  !$acc end kernels
end
! --- optional_argument
subroutine s(a, extra)
  real :: a(8)
  real, optional :: extra(8)
  !$acc data copy(a)
  !$acc data create(extra) if(present(extra)) ! fault
  !$acc data copyin(extra) if(present(extra)) ! mend
  if (present(extra)) then
    !$acc kernels
    a = extra ! expect: uninitialized-device
    !$acc end kernels
  end if
  !$acc end data
  !$acc end data
end
program p
  interface
    subroutine s(a, extra)
      real :: a(8)
      real, optional :: extra(8)
    end
  end interface
  real :: a(8)
  real, allocatable :: e(:)
  a = 0
  if (command_argument_count() > 0) allocate(e(8), source=1.)
  call s(a, e)
end
! --- strings
program p
  real :: a(8)
  character(16) :: scheme
  call get_command_argument(1, scheme)
  a = 0
  !$acc data copyin(a)
  if (scheme == 'fast' .or. trim(scheme) == 'fused') then
    !$acc kernels
    a = 1
    !$acc end kernels
  end if
  select case (scheme)
  case ('fast') ! fault
  case ('fast', 'fused') ! mend
    !$acc update self(a)
  end select
  if (scheme /= 'slow') print *, a ! expect: stale-host
  !$acc end data
end
! --- an_error_message_ends_the_program
module m
contains
  function step(a, n) result(error)
    real :: a(8), work(8)
    character(64) :: error
    error = ''
    !$acc enter data create(work) ! expect: leak
    if (n < 0) error = 'step: ' // char(n) // ' is negative'
    if (any(a < 0)) error = 'step: no sign allowed'
    if (error /= '') return
    !$acc exit data delete(work)
  end
  subroutine check(error)
    character(*) :: error
    if (len_trim(error) > 0) print *, error
    if (len_trim(error) > 0) error stop ! mend
  end
end
program p
  use m
  real :: a(8)
  read *, a, n
  call check(step(a, n))
end
! --- a_flag_records_what_is_mapped
program p
  real :: a(8), t(4)
  logical :: is_mapped = .false.
  read *, t
  a = 0
  if (maxval(t) > 1) then
    !$acc enter data copyin(a)
    is_mapped = .true.
  end if
  if (is_mapped) then
    !$acc exit data delete(a)
  end if
end
! --- conditions_that_imply_each_other
program p
  real :: a(8)
  integer :: step, n
  read *, n
  a = 0
  !$acc data copy(a)
  do step = 1, n
    !$acc kernels
    a = a + 1
    !$acc end kernels
    !$acc update self(a) if(mod(step, 10) == 0)
    if (mod(step, 100) == 0) print *, a
  end do
  !$acc end data
end
! --- an_option_inside_a_kernel
program p
  real :: a(8)
  logical :: forced
  read *, forced
  a = 0
  !$acc data copyin(a)
  !$acc parallel loop
  do i = 1, 8
    if (forced) a(i) = 1
  end do
  !$acc update self(a) if(forced) ! mend
  print *, a ! expect: stale-host
  !$acc end data
end
! --- after_a_deep_nest
program p
  real :: a(8)
  read *, n
  a = 0
  !$acc data copyin(a)
  do i1 = 1, n; do i2 = 1, n; do i3 = 1, n; do i4 = 1, n; do i5 = 1, n
  do i6 = 1, n; do i7 = 1, n; do i8 = 1, n; do i9 = 1, n; do i0 = 1, n
    !$acc kernels
    a = a + 1
    !$acc end kernels
  end do; end do; end do; end do; end do
  end do; end do; end do; end do; end do
  !$acc update self(a) ! mend
  print *, a ! expect: stale-host
  !$acc end data
end
! --- values_from_a_namelist
module settings
  logical :: on_device = .true.
  namelist /shared/ on_device
end
program p
  use settings, only: shared
  real :: a(8)
  integer :: n
  namelist /own/ n
  n = 1
  read (*, own) ! fault
  !$acc data create(a) if(n > 0)
  !$acc update device(a) ! expect: not-present
  !$acc end data
  read (*, shared) ! fault
  call work()
end
subroutine work()
  use settings
  real :: b(8)
  !$acc data create(b) if(on_device)
  !$acc update device(b) ! expect: not-present
  !$acc end data
end
! --- a_loop_without_a_control
program p
  real :: a(8)
  integer :: code
  !$acc enter data create(a)
  do
    read *, code
    if (code == 0) exit
    if (code == 1) cycle
    !$acc kernels
    a = code
    !$acc end kernels
  end do
  !$acc exit data delete(a) ! fault
  !$acc update device(a) ! expect: not-present
end
! --- a_jump_into_a_loop
program p
  real :: a(8)
  integer :: code
  !$acc enter data create(a) ! mend
  read *, code
  if (code == 7) go to 20
  stop
10 print *, code
20 read *, code
  if (code > 0) go to 10
  !$acc update device(a) ! expect: not-present
end
! --- a_pointer_is_freed_unless_it_is_the_argument
subroutine solve(given, uses_given)
  real, target :: given(8)
  logical :: uses_given
  real, pointer :: work(:)
  if (uses_given) then
    work => given
  else
    allocate (work(8))
  end if
  !$acc enter data create(work)
  !$acc exit data delete(work) ! mend
  if (.not. associated(work, given)) deallocate (work) ! expect: freed-while-mapped
end
