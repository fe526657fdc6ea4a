! --- second_exit
program p
  real :: a(8)
  !$acc enter data create(a)
  !$acc enter data create(a)
  !$acc exit data delete(a) finalize ! fault
  !$acc exit data delete(a) ! mend
  !$acc exit data delete(a) ! expect: exit-without-enter
end
! --- exit_in_a_loop
program p
  real :: a(8)
  integer :: step
  !$acc enter data create(a) ! fault
  do step = 1, 50
    !$acc enter data create(a) ! mend
    !$acc exit data delete(a) ! expect: exit-without-enter
  end do
end
! --- equal_loops_pair
program p
  real :: a(8)
  integer :: k, n
  read *, n
  do k = 1, n
    !$acc enter data create(a)
  end do
  do k = 1, n
    !$acc exit data delete(a)
  end do
  !$acc exit data delete(a) ! fault ! expect: exit-without-enter
end
! --- default_present
program p
  real :: a(8), b(8)
  integer :: i
  !$acc data copyout(a)
  !$acc data create(b) ! mend
  !$acc parallel loop default(present) ! expect: not-present
  do i = 1, 8
    a(i) = 1
    b(i) = 2
  end do
  !$acc end data ! mend
  !$acc end data
end
! --- update_after_the_region
program p
  real :: a(8)
  a = 0
  !$acc data copyin(a)
  !$acc end data ! fault
  !$acc update self(a) ! expect: not-present
  !$acc end data ! mend
  !$acc update self(a) if_present
end
! --- reallocated_without_mapping
module m
  real, allocatable :: u(:)
end module
program p
  use m
  allocate(u(4))
  !$acc enter data create(u)
  !$acc exit data delete(u)
  deallocate(u)
  allocate(u(8))
  !$acc data create(u) ! mend
  !$acc kernels present(u) ! expect: not-present
  u(:) = 0
  !$acc end kernels
  !$acc end data ! mend
end
! --- shallow_copy
program p
  type grid
    integer :: n
    real, allocatable :: x(:), y(:)
  end type
  type(grid) :: g
  integer :: i
  allocate(g%x(8), g%y(8))
  g%x = 1
  !$acc data copyin(g) copyin(g%x)
  !$acc data create(g%y) ! mend
  !$acc parallel loop
  do i = 1, 8
    g%y(i) = g%x(i) ! expect: not-present
  end do
  !$acc end data ! mend
  !$acc end data
end
! --- retargeted_pointer
program p
  type view
    real, pointer :: v(:)
  end type
  type(view) :: w
  real, target :: a(8)
  integer :: i
  w%v => a
  !$acc enter data copyin(w) create(a)
  !$acc enter data attach(w%v) ! mend
  !$acc parallel loop present(w)
  do i = 1, 8
    w%v(i) = 0 ! expect: not-present
  end do
  !$acc exit data delete(w, a)
end
! --- loop_leaves_the_section
program p
  real :: a(0:9)
  integer :: i
  !$acc parallel loop copyout(a(1:8)) ! fault
  !$acc parallel loop copyout(a(0:8)) ! mend
  do i = 1, 8
    a(i - 1) = 0 ! expect: not-present
  end do
end
! --- halo_beyond_the_section
subroutine s(n)
  integer :: n
  real, allocatable :: a(:)
  allocate(a(0:n + 1))
  a = 0
  !$acc enter data copyin(a(1:n)) ! fault
  !$acc enter data copyin(a(0:n + 1)) ! mend
  !$acc update device(a(0:n)) ! expect: partially-present
  !$acc exit data delete(a(1:n))
end
! --- columns
program p
  real :: a(4, 6)
  a = 0
  !$acc data copy(a(:, 1:3))
  call work(a(:, 2:4)) ! fault
  call work(a(:, 2:3)) ! mend
  call work(a(:, 4:6))
  !$acc end data
contains
  subroutine work(x)
    real :: x(:, :)
    !$acc kernels copy(x) ! expect: partially-present
    x = 1
    !$acc end kernels
  end subroutine
end
! --- use_device
program p
  real :: a(8)
  !$acc data create(a) ! mend
  !$acc host_data use_device(a) ! expect: not-present
  call library(a)
  !$acc end host_data
  !$acc end data ! mend
end
! --- host_association
subroutine outer()
  real :: a(8)
  !$acc data create(a) ! mend
  call inner()
  !$acc end data ! mend
contains
  subroutine inner()
    !$acc kernels present(a) ! expect: not-present
    a = 0
    !$acc end kernels
  end subroutine
end
! --- an_update_of_the_parent_keeps_its_pointer
program p
  type grid
    integer :: n
    real, allocatable :: x(:)
  end type
  type(grid) :: g
  allocate(g%x(8))
  !$acc data copyin(g) create(g%x)
  g%n = 2
  !$acc update device(g)
  !$acc serial present(g)
  g%x(g%n) = 0
  !$acc end serial
  !$acc end data
end
! --- row_passed_through_a_temporary
program p
  real :: a(4, 4)
  !$acc data create(a)
  call clear(a(1, :)) ! fault
  call clear(a(:, 1)) ! mend
  !$acc end data
contains
  subroutine clear(x)
    real :: x(4)
    !$acc kernels present(x) ! expect: not-present
    x = 0
    !$acc end kernels
  end subroutine
end
! --- flag_with_a_default_value
module m
  type buffer
    real :: x(8)
    logical :: is_mapped = .true. ! fault
    logical :: is_mapped = .false. ! mend
  end type
contains
  subroutine release(b)
    type(buffer) :: b
    !$acc exit data delete(b%x) if(b%is_mapped) ! expect: exit-without-enter
  end subroutine
  subroutine work()
    type(buffer) :: b
    call release(b)
  end subroutine
end module
! --- flags_in_an_array
program p
  real :: a(8), b(8), limit
  logical :: mapped(2)
  mapped = .false.
  limit = 0.5
  !$acc enter data create(a)
  mapped(1) = .true.
  mapped(2) = limit > 0.25 ! fault
  !$acc exit data delete(a) if(mapped(1))
  !$acc exit data delete(b) if(mapped(2)) ! expect: exit-without-enter
end
! --- an_exit_of_what_is_allocated_under_a_computed_option
program p
  type :: inner
    real, allocatable :: x(:)
  end type
  type :: settings
    type(inner) :: copied
    real, allocatable :: table(:), unused(:)
  end type
  type(settings) :: s
  type(inner) :: other
  real :: x(4)
  read *, x
  s%copied = other
  if (sum(x) > 0) allocate (s%table(8))
  !$acc enter data create(s%table) if(allocated(s%table)) ! mend
  !$acc exit data delete(s%table) if(allocated(s%table)) ! expect: exit-without-enter
end
