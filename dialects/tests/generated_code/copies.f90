! Private copies of numbers, arrays, strings, allocatables and pointers. See inline.rs for what the calls mean.
module copies
  implicit none
  integer, target :: elsewhere(3) = 9
contains
  subroutine firstprivate_scalar(x)
    complex(8) :: x
    if (x /= (1, 2)) error stop 'scalar'
    x = 0
  end subroutine

  subroutine firstprivate_large(a)
    integer :: a(300, 300)
    if (any(a /= 7)) error stop 'large array'
    a = 0
  end subroutine

  subroutine firstprivate_strided(a)
    integer :: a(:, :)
    if (any(shape(a) /= [2, 3]) .or. any(a(:, 2) /= [5, 7])) error stop 'strided array'
    a = 0
  end subroutine

  subroutine firstprivate_section(a, first_row, last_row, first_column, last_column)
    integer :: a(4, 3)
    integer, value :: first_row, last_row, first_column, last_column
    if (any(a(2:3, 2:3) /= reshape([6, 7, 10, 11], [2, 2]))) error stop 'section'
    a(2:3, 2:3) = 0
  end subroutine

  subroutine firstprivate_assumed_size(a, first, last)
    integer :: a(*)
    integer, value :: first, last
    if (any(a(3:5) /= [3, 4, 5])) error stop 'assumed size'
    a(3:5) = 0
  end subroutine

  subroutine firstprivate_strings(names)
    character(*) :: names(:)
    if (len(names) /= 4 .or. names(2) /= 'west') error stop 'strings'
    names = ''
  end subroutine

  subroutine firstprivate_deferred(text)
    character(kind=4, len=:), allocatable :: text
    if (len(text) /= 5 .or. text /= 4_'north') error stop 'deferred length'
    text = 4_'a longer string'
  end subroutine

  subroutine firstprivate_allocatable(a)
    integer, allocatable :: a(:)
    if (lbound(a, 1) /= -1 .or. any(a /= [1, 2, 3])) error stop 'allocatable'
    deallocate(a)
  end subroutine

  subroutine firstprivate_allocated_scalar(x)
    real, allocatable :: x
    if (x /= 2.5) error stop 'allocatable scalar'
    x = 0
  end subroutine

  subroutine private_unallocated(a)
    integer, allocatable :: a(:)
    if (allocated(a)) error stop 'unallocated'
    allocate(a(100))
  end subroutine

  subroutine firstprivate_pointer(p)
    integer, pointer :: p(:)
    if (any(p /= [2, 6, 10])) error stop 'pointer'
    p = 0
    p => elsewhere
  end subroutine

  subroutine private_pointer(p)
    integer, pointer :: p(:)
    p => elsewhere
  end subroutine

  subroutine firstprivate_optional(x)
    integer, optional :: x
    if (present(x)) x = x + 1
  end subroutine

  subroutine firstprivate_optional_array(a)
    integer, optional :: a(:)
    if (.not. present(a)) return
    if (any(a /= 9)) error stop 'optional array'
    a = 0
  end subroutine
end module

program main
  use copies
  implicit none
  complex(8) :: z = (1, 2)
  integer, target :: grid(4, 3), large(300, 300)
  integer :: original(4, 3), i, one
  character(4) :: names(2) = ['east', 'west']
  character(kind=4, len=:), allocatable :: text
  integer, allocatable :: row(:)
  real, allocatable :: number
  integer, pointer :: lane(:) => null()

  original = reshape([(i, i = 1, 12)], [4, 3])
  grid = original
  large = 7
  one = 1
  call firstprivate_scalar(z)
  call firstprivate_large(large)
  call firstprivate_strided(grid(1:4:2, :))
  call firstprivate_section(grid, 1, 2, 1, 2)
  call firstprivate_section(grid, one, 2, one, one + 1)
  call firstprivate_assumed_size(grid, 2, one + 3)
  call firstprivate_strings(names)
  if (z /= (1, 2) .or. any(large /= 7) .or. names(2) /= 'west') error stop 'an original changed'

  text = 4_'north'
  number = 2.5
  call private_unallocated(row)
  allocate(row(-1:1), source=[1, 2, 3])
  call firstprivate_deferred(text)
  call firstprivate_allocatable(row)
  call firstprivate_allocated_scalar(number)
  if (text /= 4_'north' .or. sum(row) /= 6 .or. number /= 2.5) error stop 'an allocatable changed'
  deallocate(text, row, number)

  call private_pointer(lane)
  lane => grid(2, :)
  call private_pointer(lane)
  call firstprivate_pointer(lane)
  if (.not. associated(lane, grid(2, :)) .or. any(grid /= original)) error stop 'a target changed'

  call firstprivate_optional()
  call firstprivate_optional(one)
  call firstprivate_optional_array()
  call firstprivate_optional_array(elsewhere)
  if (one /= 1 .or. any(elsewhere /= 9)) error stop 'an optional argument changed'
  print '(a)', 'ok'
end program
