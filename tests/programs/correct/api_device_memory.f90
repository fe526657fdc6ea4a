! Exercises acc_malloc, acc_map_data, the copies by address, and acc_attach on a type with a bound procedure.
module views
  implicit none
  type :: view
    integer, pointer :: values(:)
  contains
    procedure :: total
  end type view
contains
  integer function total(self)
    class(view), intent(in) :: self
    total = sum(self%values)
  end function total
end module views

program api_device_memory
  use openacc
  use views
  use iso_c_binding
  implicit none
  integer, target :: a(8)
  integer :: b(8)
  type(view) :: v
  type(c_ptr) :: block
  character(12) :: vendor, driver

  a = 1
  block = acc_malloc(c_sizeof(a))
  call acc_map_data(a, block, c_sizeof(a))
  if (.not. c_associated(acc_hostptr(acc_deviceptr(a(3))), c_loc(a(3)))) error stop 1
  call acc_update_device(a(1), 32)

  nullify(v%values)
  call acc_copyin(v)
  v%values => a
  call acc_attach(v%values)
  !$acc serial present(v)
  v%values(2) = 5
  !$acc end serial
  call acc_detach(v%values)
  call acc_delete(v)

  call acc_memcpy_from_device(b, acc_deviceptr(a), c_sizeof(b))
  call acc_update_self(a)
  if (sum(b) /= 12 .or. v%total() /= 12) error stop 2
  call acc_unmap_data(a)
  call acc_free(block)

  call acc_get_property_string(0, acc_device_current, acc_property_vendor, vendor)
  call acc_get_property_string(0, acc_device_current, acc_property_driver, driver)
  if (vendor /= merge('NVIDIA  ', 'Accolade', index(driver, 'CUDA') > 0)) error stop 3
  print '(a)', 'ok'
end program api_device_memory
