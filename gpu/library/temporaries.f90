! The lists that flang's code fills when it does not know their length: array constructors, and the values and
! variables that a `forall` or a `where` saves before it assigns.
module temporaries
  use, intrinsic :: iso_c_binding
  use assignment
  use descriptors
  implicit none
  private

  ! flang's code reserves 80 bytes for this.
  type, bind(c) :: constructor
    integer(8) :: array, count, capacity
    logical(4) :: takes_length, grows
  end type

  ! A block of descriptors.
  type, bind(c) :: stack
    integer(8) :: block, capacity, count
  end type

contains

  subroutine start_constructor(list, array, takes_length, file, line) bind(c, name=runtime//'InitArrayConstructorVector')
    type(constructor) :: list
    type(descriptor), target :: array
    logical(1), value :: takes_length
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    list%array = loc(array)
    list%count = 0
    list%capacity = 0
    list%takes_length = takes_length
    list%grows = array%base == 0
  end subroutine

  subroutine append(list, address, length)
    type(constructor) :: list
    integer(8), value :: address, length
    type(descriptor), pointer :: array
    call c_f_pointer(pointer_to(list%array), array)
    if (list%grows) then
      call grow(array%base, list%capacity, list%count * array%length, (list%count + 1) * array%length)
      array%axes(1) = axis(1, list%count + 1, array%length)
    end if
    call copy_element(array, array%base + list%count * array%length, address, length)
    list%count = list%count + 1
  end subroutine

  subroutine append_array(list, values) bind(c, name=runtime//'PushArrayConstructorValue')
    type(constructor) :: list
    type(descriptor), intent(in) :: values
    type(descriptor), pointer :: array
    integer(8) :: i
    call c_f_pointer(pointer_to(list%array), array)
    if (list%takes_length .and. list%count == 0) array%length = values%length
    do i = 0, elements(values) - 1
      call append(list, element(values, i), values%length)
    end do
  end subroutine

  subroutine append_scalar(list, value) bind(c, name=runtime//'PushArrayConstructorSimpleScalar')
    type(constructor) :: list
    type(c_ptr), value :: value
    type(descriptor), pointer :: array
    call c_f_pointer(pointer_to(list%array), array)
    call append(list, address_in(value), array%length)
  end subroutine

  function item(list, number)
    type(stack), intent(in) :: list
    integer(8), value :: number
    type(descriptor), pointer :: item
    call c_f_pointer(pointer_to(list%block + number * sizeof(item)), item)
  end function

  function new_item(list)
    type(stack) :: list
    type(descriptor), pointer :: new_item
    call grow(list%block, list%capacity, list%count * sizeof(new_item), (list%count + 1) * sizeof(new_item))
    new_item => item(list, list%count)
    list%count = list%count + 1
  end function

  type(c_ptr) function create_descriptors(file, line) bind(c, name=runtime//'CreateDescriptorStack')
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    type(stack), pointer :: list
    create_descriptors = pointer_to(allocate_bytes(sizeof(list)))
    call c_f_pointer(create_descriptors, list)
    list = stack(0, 0, 0)
  end function

  subroutine push_descriptor(list, array) bind(c, name=runtime//'PushDescriptor')
    type(stack) :: list
    type(descriptor), intent(in) :: array
    call copy_descriptor(new_item(list), array)
  end subroutine

  subroutine descriptor_at(list, number, array) bind(c, name=runtime//'DescriptorAt')
    type(stack), intent(in) :: list
    integer(8), value :: number
    type(descriptor) :: array
    call copy_descriptor(array, item(list, number))
  end subroutine

  subroutine destroy_descriptors(list) bind(c, name=runtime//'DestroyDescriptorStack')
    type(stack), target :: list
    call release(list%block)
    call release(loc(list))
  end subroutine

  type(c_ptr) function create_values(file, line) bind(c, name=runtime//'CreateValueStack')
    integer(1), intent(in) :: file(*)
    integer(4), value :: line
    create_values = create_descriptors(file, line)
  end function

  subroutine push_value(list, array) bind(c, name=runtime//'PushValue')
    type(stack) :: list
    type(descriptor), intent(in) :: array
    call duplicate(new_item(list), array)
  end subroutine

  subroutine value_at(list, number, array) bind(c, name=runtime//'ValueAt')
    type(stack), intent(in) :: list
    integer(8), value :: number
    type(descriptor) :: array
    call descriptor_at(list, number, array)
  end subroutine

  subroutine destroy_values(list) bind(c, name=runtime//'DestroyValueStack')
    type(stack), target :: list
    type(descriptor), pointer :: value
    integer(8) :: i
    do i = 0, list%count - 1
      value => item(list, i)
      call release(value%base)
    end do
    call destroy_descriptors(list)
  end subroutine
end module
