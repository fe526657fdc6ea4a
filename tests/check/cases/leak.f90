! --- never_closed
program p
  real :: a(8)
  a = 1
  !$acc enter data copyin(a) ! expect: never-unmapped
  !$acc exit data delete(a) ! mend
end
! --- entered_every_step
program p
  real :: a(8)
  integer :: step
  a = 1
  do step = 1, 100
    !$acc enter data copyin(a) ! expect: leak
    !$acc exit data delete(a) ! mend
  end do
  !$acc exit data delete(a) ! fault
end
! --- cycle_skips_the_exit
program p
  real :: a(8)
  integer :: step, n
  read *, n
  a = 1
  do step = 1, n
    !$acc enter data copyin(a) ! expect: leak
    if (mod(step, 7) == 0) cycle ! fault
    !$acc exit data delete(a)
  end do
end
! --- shorter_closing_loop
program p
  type block
    real, allocatable :: x(:)
  end type
  type(block) :: b(40)
  integer :: k
  do k = 1, 40
    allocate(b(k)%x(8))
  end do
  do k = 1, 40
    !$acc enter data create(b(k)%x) ! expect: never-unmapped
  end do
  do k = 40, 1, -1 ! mend
    !$acc exit data delete(b(k)%x) ! mend
  end do ! mend
end
! --- same_unknown_condition
program p
  real :: a(8), t
  read *, t
  a = 1
  if (t > 0.5) then
    !$acc enter data copyin(a) ! expect: leak
  end if
  print *, t
  !$acc exit data delete(a) if(t > 0.7) ! fault
  !$acc exit data delete(a) if(t > 0.5) ! mend
end
! --- stop_is_no_leak
program p
  real :: a(8)
  integer :: status
  read *, status
  !$acc enter data create(a) ! expect: leak
  if (status == 1) error stop
  select case (status)
  case (2)
    stop ! mend
  case default
    !$acc exit data delete(a)
  end select
end
! --- unknown_caller
subroutine s(a, n)
  integer :: n
  real :: a(n)
  !$acc enter data copyin(a) ! expect: leak
  if (n < 4) return ! fault
  !$acc exit data copyout(a)
end
subroutine opens_for_its_caller(a, n)
  integer :: n
  real :: a(n)
  !$acc enter data copyin(a)
end
! --- api
program p
  use openacc
  real :: a(8)
  a = 1
  call acc_copyin(a, 32) ! expect: leak
  if (.not. acc_is_present(a)) call acc_delete(a) ! fault
  if (acc_is_present(a)) call acc_delete(a) ! mend
end
! --- first_call_only
module m
  real :: table(8)
contains
  subroutine work()
    logical, save :: first = .true.
    if (first) then
      !$acc enter data create(table) ! expect: leak
      first = .false. ! mend
    end if
  end subroutine
end module
program p
  use m
  integer :: step
  do step = 1, 1000
    call work()
  end do
  !$acc exit data delete(table)
end
! --- a_pair_in_a_callee_closes_nothing_of_its_caller
subroutine work(a)
  real :: a(8)
  !$acc enter data copyin(a)
  !$acc exit data delete(a)
end
program p
  real :: a(8)
  a = 1
  !$acc enter data copyin(a)
  call work(a)
end
! --- the_end_of_a_case_is_no_return
program p
  real :: a(8), b(8), x
  integer :: way
  read *, x
  way = int(sin(x)*9)
  call map()
  select case (int(sin(x)*9))
  case (1)
    !$acc exit data delete(a) if(cos(x) < 2)
  case (2)
    !$acc exit data delete(b) if(cos(x) < 2)
  end select
contains
  subroutine map()
    select case (way)
    case (1)
      !$acc enter data create(a)
    case (2)
      !$acc enter data create(b)
    end select
    print *, way
  end
end
