! --- local_array
subroutine s(n)
  integer :: n
  real :: work(n)
  !$acc enter data create(work)
  !$acc exit data delete(work) ! mend
end ! expect: freed-while-mapped
! --- local_allocatable
subroutine s(n)
  integer :: n
  real, allocatable :: work(:), kept(:)
  !$acc declare create(kept)
  allocate(work(n), kept(n))
  !$acc enter data create(work)
  !$acc exit data delete(work) ! mend
end ! expect: freed-while-mapped
! --- inside_a_data_region
program p
  real, allocatable :: a(:)
  allocate(a(8))
  !$acc data create(a)
  !$acc end data ! mend
  deallocate(a) ! expect: freed-while-mapped
  !$acc end data ! fault
end
! --- component_of_a_freed_parent
program p
  type box
    real, allocatable :: x(:)
  end type
  type(box), allocatable :: b
  allocate(b)
  allocate(b%x(8))
  !$acc enter data copyin(b) create(b%x)
  !$acc exit data delete(b%x) ! mend
  !$acc exit data delete(b)
  deallocate(b) ! expect: freed-while-mapped
end
! --- grown_by_move_alloc
program p
  real, allocatable :: a(:), larger(:)
  allocate(a(4), larger(8))
  !$acc enter data create(a)
  !$acc exit data delete(a) ! mend
  call move_alloc(larger, a) ! expect: freed-while-mapped
end
! --- grown_by_assignment
program p
  real, allocatable :: a(:)
  a = [1., 2.]
  !$acc enter data copyin(a)
  a = [3., 4.]
  !$acc exit data delete(a) ! mend
  a = [1., 2., 3.] ! expect: freed-while-mapped
end
! --- finalizer
module m
  type field
    real, allocatable :: x(:)
  contains
    final :: unmap
  end type
contains
  subroutine unmap(f)
    type(field), intent(inout) :: f
    !$acc exit data delete(f%x) ! mend
  end subroutine
  subroutine work()
    type(field) :: f
    allocate(f%x(8))
    !$acc enter data create(f%x)
  end subroutine ! expect: freed-while-mapped
end module
! --- type_bound
module m
  type field
    real, pointer :: x(:)
  contains
    procedure :: init, drop
  end type
contains
  subroutine init(f)
    class(field) :: f
    allocate(f%x(8))
    !$acc enter data create(f%x)
  end subroutine
  subroutine drop(f)
    class(field) :: f
    !$acc exit data delete(f%x) ! mend
    deallocate(f%x) ! expect: freed-while-mapped
  end subroutine
end module
program p
  use m
  class(field), allocatable :: f
  allocate(f)
  call f%init()
  call f%drop()
end
! --- block_construct
program p
  block
    real :: work(8)
    !$acc enter data create(work)
    !$acc exit data delete(work) ! mend
  end block ! expect: freed-while-mapped
  block
    real, allocatable :: more(:)
    allocate(more(8))
    !$acc enter data create(more)
    !$acc exit data delete(more) ! mend
  end block ! expect: freed-while-mapped
end
! --- intent_out
program p
  real, allocatable :: a(:)
  call create(a)
  !$acc enter data create(a)
  !$acc exit data delete(a) ! mend
  call create(a)
contains
  subroutine create(x) ! expect: freed-while-mapped
    real, allocatable, intent(out) :: x(:)
    allocate(x(8))
  end subroutine
end
! --- an_exit_of_a_local_under_a_computed_condition
subroutine work(x)
  real :: a(8), x(4)
  if (sum(x) > 0) return
  !$acc enter data create(a) ! mend
  !$acc exit data delete(a) ! expect: exit-without-enter
end
program p
  real :: x(4)
  read *, x
  call work(x)
end
