! flang's descriptors, and the inquiries about them.
module descriptors
  use ending
  use memory
  implicit none

  integer, parameter :: max_rank = 15
  integer(1), parameter :: is_allocatable = 2
  integer, parameter :: integers = 1, reals = 2, complexes = 3, logicals = 4, characters = 5, others = 6

  type, bind(c) :: axis
    integer(8) :: lower, extent, stride
  end type

  ! Only the first `rank` axes exist, so one is never assigned as a whole.
  type, bind(c) :: descriptor
    integer(8) :: base, length
    integer(4) :: version
    integer(1) :: rank, type, attribute, extra
    type(axis) :: axes(max_rank)
  end type

contains

  ! By the type codes of `ISO_Fortran_binding.h`.
  integer function category(array)
    type(descriptor), intent(in) :: array
    select case (array%type)
    case (7:10)
      category = integers
    case (27:28)
      category = reals
    case (34:35)
      category = complexes
    case (13:15, 39)
      category = logicals
    case (40, 43:44)
      category = characters
    case default
      category = others
    end select
  end function

  integer(8) function character_kind(text)
    type(descriptor), intent(in) :: text
    character_kind = merge(1, merge(2, 4, text%type == 43), text%type == 40)
  end function

  integer(8) function elements(array)
    type(descriptor), intent(in) :: array
    integer :: i
    elements = 1
    do i = 1, array%rank
      elements = elements * array%axes(i)%extent
    end do
  end function

  ! The address of an element, counted from zero in array element order. A scalar is every element.
  integer(8) function element(array, number)
    type(descriptor), intent(in) :: array
    integer(8), value :: number
    integer :: i
    element = array%base
    do i = 1, array%rank - 1
      element = element + mod(number, array%axes(i)%extent) * array%axes(i)%stride
      number = number / array%axes(i)%extent
    end do
    if (array%rank > 0) element = element + number * array%axes(array%rank)%stride
  end function

  ! An element of an integer or logical array.
  integer(8) function integer_at(array, number)
    type(descriptor), intent(in) :: array
    integer(8), value :: number
    integer_at = load(element(array, number), array%length)
  end function

  logical function is_selected(mask, number)
    type(descriptor), intent(in), optional :: mask
    integer(8), value :: number
    is_selected = .true.
    if (present(mask)) is_selected = integer_at(mask, number) /= 0
  end function

  ! Describes an unallocated array of the type of `mold`, whose lower bounds are one and whose extents are yet to be set.
  subroutine establish(array, mold, rank)
    type(descriptor) :: array
    type(descriptor), intent(in) :: mold
    integer, value :: rank
    integer :: i
    array%base = 0
    array%length = mold%length
    array%version = mold%version
    array%rank = int(rank, 1)
    array%type = mold%type
    array%attribute = is_allocatable
    array%extra = 0
    do i = 1, rank
      array%axes(i)%lower = 1
    end do
  end subroutine

  subroutine take_bounds(array, mold)
    type(descriptor) :: array
    type(descriptor), intent(in) :: mold
    integer :: i
    do i = 1, min(array%rank, mold%rank)
      array%axes(i)%lower = merge(mold%axes(i)%lower, 1_8, mold%axes(i)%extent > 0)
      array%axes(i)%extent = mold%axes(i)%extent
    end do
  end subroutine

  subroutine copy_descriptor(to, from)
    type(descriptor) :: to
    type(descriptor), intent(in) :: from
    call copy_bytes(loc(to), loc(from), loc(from%axes) - loc(from) + from%rank * sizeof(from%axes(1)))
  end subroutine

  ! Makes the strides those of a contiguous array, and gives its size in bytes.
  integer(8) function pack_strides(array) result(bytes)
    type(descriptor) :: array
    integer :: i
    bytes = array%length
    do i = 1, array%rank
      array%axes(i)%stride = bytes
      bytes = bytes * array%axes(i)%extent
    end do
  end function

  subroutine allocate_array(array)
    type(descriptor) :: array
    integer(8) :: bytes
    bytes = pack_strides(array)
    array%base = allocate_bytes(bytes)
  end subroutine

  logical(1) function is_contiguous_up_to(array, rank) bind(c, name=runtime//'IsContiguousUpTo')
    type(descriptor), intent(in) :: array
    integer(4), value :: rank
    integer(8) :: bytes
    integer :: i
    logical :: has_gaps
    bytes = array%length
    has_gaps = .false.
    do i = 1, min(rank, int(array%rank))
      has_gaps = has_gaps .or. array%axes(i)%stride /= bytes .and. array%axes(i)%extent /= 1
      bytes = bytes * array%axes(i)%extent
    end do
    is_contiguous_up_to = bytes == 0 .or. .not. has_gaps
  end function

  logical(1) function is_contiguous_array(array) bind(c, name=runtime//'IsContiguous')
    type(descriptor), intent(in) :: array
    is_contiguous_array = is_contiguous_up_to(array, max_rank)
  end function

  logical(1) function is_assumed_size(array) bind(c, name=runtime//'IsAssumedSize')
    type(descriptor), intent(in) :: array
    is_assumed_size = .false.
    if (array%rank > 0) is_assumed_size = array%axes(array%rank)%extent == -1
  end function

  integer(8) function size_of(array, file, line) bind(c, name=runtime//'Size')
    type(descriptor), intent(in) :: array
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    size_of = elements(array)
  end function

  integer(8) function size_along(array, dim, file, line) bind(c, name=runtime//'SizeDim')
    type(descriptor), intent(in) :: array
    integer(4), value :: dim, line
    integer(1), intent(in) :: file(*)
    size_along = array%axes(dim)%extent
  end function

  integer(8) function lbound_along(array, dim, file, line) bind(c, name=runtime//'LboundDim')
    type(descriptor), intent(in) :: array
    integer(4), value :: dim, line
    integer(1), intent(in) :: file(*)
    lbound_along = merge(array%axes(dim)%lower, 1_8, array%axes(dim)%extent /= 0)
  end function

  subroutine shape_of(result, array, kind, file, line) bind(c, name=runtime//'Shape')
    integer(1), target :: result(*)
    type(descriptor), intent(in) :: array
    integer(4), value :: kind, line
    integer(1), intent(in) :: file(*)
    integer :: i
    do i = 1, array%rank
      call store(loc(result) + (i - 1) * kind, int(kind, 8), array%axes(i)%extent)
    end do
  end subroutine

  subroutine lbound_of(result, array, kind, file, line) bind(c, name=runtime//'Lbound')
    integer(1), target :: result(*)
    type(descriptor), intent(in) :: array
    integer(4), value :: kind, line
    integer(1), intent(in) :: file(*)
    integer :: i
    do i = 1, array%rank
      call store(loc(result) + (i - 1) * kind, int(kind, 8), lbound_along(array, i, file, line))
    end do
  end subroutine

  subroutine ubound_of(result, array, kind, file, line) bind(c, name=runtime//'Ubound')
    integer(1), target :: result(*)
    type(descriptor), intent(in) :: array
    integer(4), value :: kind, line
    integer(1), intent(in) :: file(*)
    integer :: i
    do i = 1, array%rank
      call store(loc(result) + (i - 1) * kind, int(kind, 8), lbound_along(array, i, file, line) + array%axes(i)%extent - 1)
    end do
  end subroutine

  ! `bounds` is 0 to keep the lower bounds, 1 to make them ones and 2 to make them zeros.
  subroutine copy_and_update(to, from, type, attribute, bounds) bind(c, name=runtime//'CopyAndUpdateDescriptor')
    type(descriptor) :: to
    type(descriptor), intent(in) :: from
    integer(1), intent(in), optional :: type(*)
    integer(1), value :: attribute
    integer(4), value :: bounds
    integer :: i
    call copy_descriptor(to, from)
    to%attribute = attribute
    do i = 1, merge(int(to%rank), 0, bounds /= 0)
      to%axes(i)%lower = 2 - bounds
    end do
  end subroutine
end module
