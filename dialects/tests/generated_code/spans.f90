! Each directive becomes a call of `measured`. The `expect` after it gives the offset and the size in bits.
module spans
  use iso_c_binding
  implicit none
  type :: padded
    integer(1) :: tag
    real(8) :: mass
    character(3) :: name
  end type
  type :: owner
    logical(2) :: flag
    real, allocatable :: field(:, :)
    type(padded), pointer :: next
    class(*), allocatable :: anything
    procedure(), pointer, nopass :: action
    real(10) :: wide
    complex :: phase(3)
  end type
  type, extends(padded) :: longer
    integer(2) :: more(5)
  end type
  type :: holder
    real, allocatable :: only(:, :)
  end type
  integer(8) :: last_offset, last_size, last_constant
contains
  subroutine measured(offset, size, size_by_bounds, constant)
    integer(8), value :: offset, size, size_by_bounds, constant
    if (size_by_bounds /= size .or. (constant >= 0 .and. constant /= size .and. size /= 0)) error stop 'the sizes differ'
    last_offset = offset
    last_size = size
    last_constant = constant
  end subroutine

  subroutine expect(what, offset, size, is_constant)
    character(*) :: what
    integer :: offset, size
    logical :: is_constant
    if (8*last_offset /= offset .or. 8*last_size /= size .or. (last_constant >= 0 .neqv. is_constant)) then
      print *, what, last_offset, last_size, last_constant
      error stop
    end if
  end subroutine

  subroutine dummies(n, explicit, shaped, sized, names, poly, maybe, perhaps)
    integer :: n
    real(8) :: explicit(0:n, n), shaped(:, :), sized(n, *)
    character(*) :: names(:)
    class(padded) :: poly(:)
    real, optional :: maybe(:), perhaps(n)
    !$acc enter data copyin(explicit)
    call expect('explicit shape', 0, size(explicit)*64, .false.)
    !$acc enter data copyin(explicit(1:2, 2:n))
    call expect('its section', (n + 2)*64, ((n - 2)*(n + 1) + 2)*64, .false.)
    !$acc enter data copyin(explicit(:, n:1))
    call expect('an empty section', (n - 1)*(n + 1)*64, 0, .false.)
    !$acc enter data copyin(shaped)
    call expect('backwards, with gaps', -3*64, (2*2*5 + 4)*64, .false.)
    !$acc enter data copyin(sized(1:n, 2:3))
    call expect('a section of an assumed size', n*64, 2*n*64, .false.)
    !$acc enter data copyin(names)
    call expect('assumed length', 0, size(names)*storage_size(names), .false.)
    !$acc enter data copyin(poly)
    call expect('polymorphic', 0, size(poly)*storage_size(poly), .false.)
    !$acc enter data copyin(maybe)
    call expect('optional', 0, merge(7*32, 0, present(maybe)), .false.)
    !$acc enter data copyin(perhaps)
    call expect('optional of explicit shape', 0, merge(n*32, 0, present(perhaps)), .false.)
  end subroutine
end module

program main
  use spans
  implicit none
  type(padded) :: cell
  type(owner) :: owners(2)
  type(longer) :: cells(3)
  type(holder) :: one
  real(8) :: grid(5, -1:4)
  real :: row(7)
  real, allocatable :: field(:, :)
  character(kind=4, len=5) :: text
  character(6) :: names(4)

  !$acc enter data copyin(cell)
  call expect('padding', 0, storage_size(cell), .true.)
  !$acc enter data copyin(owners)
  call expect('descriptors in a record', 0, 2*storage_size(owners), .true.)
  !$acc enter data copyin(cells(2:3))
  call expect('an extended type', storage_size(cells), 2*storage_size(cells), .true.)
  !$acc enter data copyin(text)
  call expect('wide characters', 0, storage_size(text), .true.)
  !$acc enter data copyin(grid(2:3, 0:1))
  call expect('a constant section', 6*64, 7*64, .true.)
  !$acc enter data copyin(field)
  call expect('an unallocated array', 0, 0, .false.)
  allocate (field(4, 0:2))
  !$acc enter data copyin(field)
  call expect('an allocatable', 0, 12*32, .false.)
  !$acc enter data copyin(field(2:3, 1:2))
  call expect('a section of an allocatable', 5*32, 6*32, .false.)
  deallocate (field)
  !$acc enter data copyin(one)
  call expect('a descriptor in a record', 0, storage_size(one), .true.)
  call dummies(3, grid, grid(4:1:-1, -1:4:2), grid, names, cells)
  call dummies(3, grid, grid(4:1:-1, -1:4:2), grid, names, cells, row, row)
  print '(a)', 'ok'
end program
