! --- unknown_callee
module m
  real :: b(8)
end module
program p
  use m
  real :: a(8)
  call set_up(a)
  !$acc kernels present(a, b)
  a = b
  !$acc end kernels
  call fetch(a)
  print *, a
  !$acc exit data delete(a, b)
end
! --- unknown_caller
subroutine s(a, p)
  real :: a(:)
  real, pointer :: p(:)
  !$acc kernels present(a, p)
  a = p
  !$acc end kernels
  !$acc exit data delete(a, p)
end
! --- mapped_once_until_the_end
program p
  real :: a(8)
  a = 0
  !$acc enter data copyin(a)
end
! --- unknown_alias
program p
  use iso_c_binding
  real, target :: a(8)
  real, pointer :: q(:)
  call c_f_pointer(c_loc(a), q, [8])
  !$acc enter data create(q)
  !$acc kernels present(a)
  a = 1
  !$acc end kernels
  !$acc exit data copyout(q)
  print *, a
end
! --- recursion
recursive subroutine descend(a, depth)
  real :: a(8)
  integer :: depth
  !$acc enter data copyin(a)
  if (depth > 0) call descend(a, depth - 1)
  !$acc exit data delete(a)
end
program p
  real :: a(8)
  a = 0
  call descend(a, 3)
end
! --- red_black
program p
  real :: a(9)
  integer :: i, color
  !$acc data copyout(a)
  do color = 1, 2
    !$acc parallel loop
    do i = color, 9, 2
      a(i) = color
    end do
  end do
  !$acc end data
  print *, a
end
! --- chunks
program p
  real :: a(1000)
  integer :: c, i, first
  a = 1
  do c = 1, 100
    first = 10 * (c - 1) + 1
    !$acc enter data copyin(a(first:first + 9))
  end do
  do c = 1, 100
    first = 10 * (c - 1) + 1
    !$acc parallel loop present(a(first:first + 9))
    do i = first, first + 9
      a(i) = 2
    end do
    !$acc exit data copyout(a(first:first + 9))
  end do
  print *, a
end
! --- first_and_last_step
program p
  real :: a(8)
  integer :: step, n
  read *, n
  a = 0
  do step = 1, n
    !$acc enter data copyin(a) if(step == 1)
    !$acc kernels present(a)
    a = a + 1
    !$acc end kernels
    !$acc exit data copyout(a) if(step == n)
  end do
  print *, a
end
! --- lazy_allocation
module m
  real, allocatable :: work(:)
contains
  subroutine reserve(n)
    integer :: n
    if (allocated(work)) then
      if (size(work) >= n) return
      !$acc exit data delete(work)
      deallocate(work)
    end if
    allocate(work(n))
    !$acc enter data create(work)
  end subroutine
end module
program p
  use m
  integer :: n
  do
    read *, n
    if (n == 0) exit
    call reserve(n)
    !$acc kernels present(work)
    work(:) = 0
    !$acc end kernels
  end do
  if (allocated(work)) then
    !$acc exit data delete(work)
    deallocate(work)
  end if
end
! --- sequence_association
subroutine fill(x, n)
  integer :: n, i
  real :: x(n)
  !$acc parallel loop present(x)
  do i = 1, n
    x(i) = 0
  end do
  !$acc update self(x)
end
program p
  real :: a(4, 4)
  integer :: j
  !$acc data create(a)
  do j = 1, 4
    call fill(a(1, j), 4)
  end do
  print *, a
  call fill(a, 16)
  print *, a
  !$acc end data
end
! --- guarded_by_an_unknown_flag
subroutine release(a, where)
  real :: a(8)
  character(*) :: where
  if (where /= 'device') return
  !$acc exit data delete(a)
end
program p
  real :: a(8)
  call release(a, 'host')
end
! --- whole_common_block
program p
  real :: a(8), b(8)
  common /fields/ a, b
  a = 0
  !$acc data copy(/fields/)
  !$acc kernels present(a, b)
  b = a
  !$acc end kernels
  !$acc update self(/fields/)
  print *, b
  !$acc end data
end
! --- the_mold_of_transfer_is_not_read
program p
  integer :: a(8), i
  real :: b(8)
  b = 1
  !$acc data create(a)
  !$acc parallel loop
  do i = 1, 8
    a(i) = i
  end do
  print *, transfer(b, a)
  !$acc end data
end
! --- a_data_construct_that_is_switched_off
program p
  real :: a(8)
  integer :: i
  !$acc data copy(a) if(.false.)
  !$acc parallel loop
  do i = 1, 8
    a(i) = i
  end do
  !$acc end data
  print *, a
end
