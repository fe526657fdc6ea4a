! The intrinsics that make an array of the elements of others.
module transformations
  use descriptors
  implicit none
  private

contains

  ! Copies an element into a result, which is contiguous.
  subroutine put(result, number, source, source_number)
    type(descriptor), intent(in) :: result, source
    integer(8), value :: number, source_number
    call copy_bytes(result%base + number * result%length, element(source, source_number), result%length)
  end subroutine

  subroutine pack_array(result, source, mask, vector, file, line) bind(c, name=runtime//'Pack')
    type(descriptor) :: result
    type(descriptor), intent(in) :: source, mask
    type(descriptor), intent(in), optional :: vector
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    integer(8) :: i, count
    count = 0
    do i = 0, elements(source) - 1
      if (is_selected(mask, i)) count = count + 1
    end do
    if (present(vector)) count = max(count, elements(vector))
    call establish(result, source, 1)
    result%axes(1)%extent = count
    call allocate_array(result)
    count = 0
    do i = 0, elements(source) - 1
      if (.not. is_selected(mask, i)) cycle
      call put(result, count, source, i)
      count = count + 1
    end do
    do i = count, result%axes(1)%extent - 1
      call put(result, i, vector, i)
    end do
  end subroutine

  subroutine unpack_array(result, vector, mask, field, file, line) bind(c, name=runtime//'Unpack')
    type(descriptor) :: result
    type(descriptor), intent(in) :: vector, mask, field
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    integer(8) :: i, count
    call establish(result, vector, int(mask%rank))
    do i = 1, mask%rank
      result%axes(i)%extent = mask%axes(i)%extent
    end do
    call allocate_array(result)
    count = 0
    do i = 0, elements(mask) - 1
      if (is_selected(mask, i)) then
        call put(result, i, vector, count)
        count = count + 1
      else
        call put(result, i, field, i)
      end if
    end do
  end subroutine

  subroutine spread_array(result, source, dim, copies, file, line) bind(c, name=runtime//'Spread')
    type(descriptor) :: result
    type(descriptor), intent(in) :: source
    integer(4), value :: dim, line
    integer(8), value :: copies
    integer(1), intent(in) :: file(*)
    integer(8) :: i, inner
    call establish(result, source, source%rank + 1)
    result%axes(dim)%extent = max(copies, 0_8)
    inner = 1
    do i = 1, source%rank
      result%axes(merge(i, i + 1, i < dim))%extent = source%axes(i)%extent
      if (i < dim) inner = inner * source%axes(i)%extent
    end do
    call allocate_array(result)
    do i = 0, elements(result) - 1
      call put(result, i, source, mod(i, inner) + i / (inner * copies) * inner)
    end do
  end subroutine

  subroutine reshape_array(result, source, shape, pad, order, file, line) bind(c, name=runtime//'Reshape')
    type(descriptor) :: result
    type(descriptor), intent(in) :: source, shape
    type(descriptor), intent(in), optional :: pad, order
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    type(descriptor) :: permuted
    integer(8) :: i, from
    call establish(result, source, int(elements(shape)))
    do i = 1, result%rank
      result%axes(i)%extent = integer_at(shape, i - 1)
    end do
    if (elements(result) > elements(source) .and. .not. present(pad)) then
      call fail('the source of `reshape` has too few elements', file, line)
    end if
    call allocate_array(result)
    call copy_descriptor(permuted, result)
    do i = 1, merge(result%rank, 0_1, present(order))
      permuted%axes(i) = result%axes(integer_at(order, i - 1))
    end do
    do i = 0, elements(result) - 1
      if (i < elements(source)) then
        from = element(source, i)
      else
        from = element(pad, mod(i - elements(source), elements(pad)))
      end if
      call copy_bytes(element(permuted, i), from, result%length)
    end do
  end subroutine

  subroutine fill_with_bytes(result, source)
    type(descriptor) :: result
    type(descriptor), intent(in) :: source
    integer(8) :: i, room
    call allocate_array(result)
    room = elements(result) * result%length
    do i = 0, elements(source) - 1
      if (i * source%length >= room) exit
      call copy_bytes(result%base + i * source%length, element(source, i), min(source%length, room - i * source%length))
    end do
  end subroutine

  subroutine transfer_sized(result, source, mold, file, line, size) bind(c, name=runtime//'TransferSize')
    type(descriptor) :: result
    type(descriptor), intent(in) :: source, mold
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    integer(8), value :: size
    call establish(result, mold, 1)
    result%axes(1)%extent = max(size, 0_8)
    call fill_with_bytes(result, source)
  end subroutine

  subroutine transfer_bytes(result, source, mold, file, line) bind(c, name=runtime//'Transfer')
    type(descriptor) :: result
    type(descriptor), intent(in) :: source, mold
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    integer(8) :: size
    if (mold%rank > 0) then
      size = (elements(source) * source%length + mold%length - 1) / max(mold%length, 1_8)
      call transfer_sized(result, source, mold, file, line, size)
    else
      call establish(result, mold, 0)
      call fill_with_bytes(result, source)
    end if
  end subroutine
end module
