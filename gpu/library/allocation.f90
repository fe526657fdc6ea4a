! `allocate`, `deallocate` and pointer association, for variables that are not polymorphic.
module allocation
  use, intrinsic :: iso_c_binding
  use assignment
  use descriptors
  implicit none
  private

  ! The values of `stat=`, as on the host.
  integer, parameter :: not_allocated = 11, already_allocated = 12, no_memory = 19

contains

  integer function refuse(stat, reason, has_stat, errmsg, file, line)
    integer, value :: stat, line
    character(*), intent(in), target :: reason
    logical(1), value :: has_stat
    type(descriptor), intent(in), optional :: errmsg
    integer(1), intent(in) :: file(*)
    if (.not. has_stat) call fail(reason, file, line)
    if (present(errmsg)) call copy_element(errmsg, errmsg%base, loc(reason), len(reason, 8))
    refuse = stat
  end function

  integer(4) function allocate_pointer(array, has_stat, errmsg, file, line, copier) result(stat) &
      bind(c, name=runtime//'PointerAllocate')
    type(descriptor) :: array
    logical(1), value :: has_stat
    type(descriptor), intent(in), optional :: errmsg
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    type(c_ptr), value :: copier
    integer(8) :: bytes
    stat = 0
    bytes = pack_strides(array)
    array%base = address_in(try_allocate(max(bytes, 1_8)))
    if (array%base == 0) stat = refuse(no_memory, "the GPU's heap is full; raise ACCOLADE_HEAP_SIZE", has_stat, errmsg, file, line)
  end function

  integer(4) function allocate_allocatable(array, stream, has_stat, errmsg, file, line, copier) result(stat) &
      bind(c, name=runtime//'AllocatableAllocate')
    type(descriptor) :: array
    type(c_ptr), value :: stream, copier
    logical(1), value :: has_stat
    type(descriptor), intent(in), optional :: errmsg
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    if (array%base /= 0) then
      stat = refuse(already_allocated, 'the variable is allocated already', has_stat, errmsg, file, line)
    else
      stat = allocate_pointer(array, has_stat, errmsg, file, line, copier)
    end if
  end function

  integer(4) function allocate_from(array, source, has_stat, errmsg, file, line) result(stat) &
      bind(c, name=runtime//'AllocatableAllocateSource')
    type(descriptor) :: array
    type(descriptor), intent(in) :: source
    logical(1), value :: has_stat
    type(descriptor), intent(in), optional :: errmsg
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    stat = allocate_allocatable(array, pointer_to(0_8), has_stat, errmsg, file, line, pointer_to(0_8))
    if (stat /= 0) return
    call copy_elements(array, source)
  end function

  integer(4) function allocate_pointer_from(array, source, has_stat, errmsg, file, line) result(stat) &
      bind(c, name=runtime//'PointerAllocateSource')
    type(descriptor) :: array
    type(descriptor), intent(in) :: source
    logical(1), value :: has_stat
    type(descriptor), intent(in), optional :: errmsg
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    array%base = 0
    stat = allocate_from(array, source, has_stat, errmsg, file, line)
  end function

  integer(4) function deallocate_allocatable(array, has_stat, errmsg, file, line) result(stat) &
      bind(c, name=runtime//'AllocatableDeallocate')
    type(descriptor) :: array
    logical(1), value :: has_stat
    type(descriptor), intent(in), optional :: errmsg
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    stat = 0
    if (array%base == 0) stat = refuse(not_allocated, 'the variable is not allocated', has_stat, errmsg, file, line)
    call release(array%base)
    array%base = 0
  end function

  integer(4) function deallocate_pointer(array, has_stat, errmsg, file, line) bind(c, name=runtime//'PointerDeallocate')
    type(descriptor) :: array
    logical(1), value :: has_stat
    type(descriptor), intent(in), optional :: errmsg
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    deallocate_pointer = deallocate_allocatable(array, has_stat, errmsg, file, line)
  end function

  integer(4) function move_allocation(to, from, type, has_stat, errmsg, file, line) bind(c, name=runtime//'MoveAlloc')
    type(descriptor), target :: to, from
    type(c_ptr), value :: type
    logical(1), value :: has_stat
    type(descriptor), intent(in), optional :: errmsg
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    if (to%base /= from%base) call release(to%base)
    call copy_descriptor(to, from)
    from%base = 0
    move_allocation = 0
  end function

  ! Axes count from zero here.
  subroutine set_pointer_bounds(array, axis, lower, upper) bind(c, name=runtime//'PointerSetBounds')
    type(descriptor) :: array
    integer(4), value :: axis
    integer(8), value :: lower, upper
    array%axes(axis + 1)%lower = merge(lower, 1_8, upper >= lower)
    array%axes(axis + 1)%extent = max(upper - lower + 1, 0_8)
  end subroutine

  subroutine set_bounds(array, axis, lower, upper) bind(c, name=runtime//'AllocatableSetBounds')
    type(descriptor) :: array
    integer(4), value :: axis
    integer(8), value :: lower, upper
    if (array%base == 0) call set_pointer_bounds(array, axis, lower, upper)
  end subroutine

  subroutine apply_pointer_mold(array, mold, rank) bind(c, name=runtime//'PointerApplyMold')
    type(descriptor) :: array
    type(descriptor), intent(in) :: mold
    integer(4), value :: rank
    array%base = 0
    if (array%length == 0) array%length = mold%length
    call take_bounds(array, mold)
  end subroutine

  subroutine apply_mold(array, mold, rank) bind(c, name=runtime//'AllocatableApplyMold')
    type(descriptor) :: array
    type(descriptor), intent(in) :: mold
    integer(4), value :: rank
    if (array%base == 0) call apply_pointer_mold(array, mold, rank)
  end subroutine

  subroutine set_pointer_length(text, length, kind, rank, corank) bind(c, name=runtime//'PointerNullifyCharacter')
    type(descriptor) :: text
    integer(8), value :: length
    integer(4), value :: kind, rank, corank
    text%base = 0
    text%length = max(length, 0_8) * kind
  end subroutine

  subroutine set_length(text, length, kind, rank, corank) bind(c, name=runtime//'AllocatableInitCharacterForAllocate')
    type(descriptor) :: text
    integer(8), value :: length
    integer(4), value :: kind, rank, corank
    if (text%base == 0) call set_pointer_length(text, length, kind, rank, corank)
  end subroutine

  ! For Cray pointers.
  subroutine associate_scalar(pointer, target) bind(c, name=runtime//'PointerAssociateScalar')
    type(descriptor) :: pointer
    type(c_ptr), value :: target
    pointer%base = address_in(target)
  end subroutine

  logical(1) function is_associated_with(pointer, target) bind(c, name=runtime//'PointerIsAssociatedWith')
    type(descriptor), intent(in) :: pointer
    type(descriptor), intent(in), optional :: target
    integer :: i
    is_associated_with = pointer%base /= 0
    if (.not. present(target)) return
    is_associated_with = .false.
    if (pointer%base == 0 .or. pointer%base /= target%base .or. pointer%rank /= target%rank) return
    if (pointer%length /= target%length .or. target%length == 0 .and. category(target) == characters) return
    do i = 1, pointer%rank
      if (pointer%axes(i)%extent /= target%axes(i)%extent .or. target%axes(i)%extent == 0) return
      if (pointer%axes(i)%stride /= target%axes(i)%stride .and. target%axes(i)%extent > 1) return
    end do
    is_associated_with = .true.
  end function
end module
