! Checks that each allocation of objects.mlir asks libomptarget for the object's storage size, holds it, and is freed.
! The linker routes the two routines through the wrappers below.
module spy
  use iso_c_binding
  implicit none
  integer(c_size_t) :: requested = -1
  integer(c_intptr_t) :: live = 0
contains
  function watch_alloc(bytes, device) result(address) bind(c, name='__wrap_omp_target_alloc')
    integer(c_size_t), value :: bytes
    integer(c_int), value :: device
    integer(c_intptr_t) :: address
    interface
      integer(c_intptr_t) function real_alloc(bytes, device) bind(c, name='__real_omp_target_alloc')
        import
        integer(c_size_t), value :: bytes
        integer(c_int), value :: device
      end function
    end interface
    address = real_alloc(bytes, device)
    requested = bytes
    live = address
  end function

  subroutine watch_free(address, device) bind(c, name='__wrap_omp_target_free')
    integer(c_intptr_t), value :: address
    integer(c_int), value :: device
    interface
      subroutine real_free(address, device) bind(c, name='__real_omp_target_free')
        import
        integer(c_intptr_t), value :: address
        integer(c_int), value :: device
      end subroutine
    end interface
    if (address /= live) error stop 'freed another address'
    call real_free(address, device)
    live = 0
  end subroutine
end module

program driver
  use spy
  use omp_lib
  implicit none
  interface
    subroutine start_runtime() bind(c, name='__tgt_rtl_init')
    end subroutine
    subroutine start_devices() bind(c, name='__tgt_init_all_rtls')
    end subroutine
    integer(c_intptr_t) function new_scalar(device) bind(c)
      import
      integer(c_int), value :: device
    end function
    integer(c_intptr_t) function new_matrix(device, columns) bind(c)
      import
      integer(c_int), value :: device
      integer(c_int64_t), value :: columns
    end function
    integer(c_intptr_t) function new_strings(device, count, length) bind(c)
      import
      integer(c_int), value :: device, length
      integer(c_int64_t), value :: count
    end function
    integer(c_intptr_t) function new_points(device, count) bind(c)
      import
      integer(c_int), value :: device
      integer(c_int64_t), value :: count
    end function
    subroutine delete(device, address) bind(c)
      import
      integer(c_int), value :: device
      integer(c_intptr_t), value :: address
    end subroutine
  end interface
  type point
    integer(1) :: tag
    real(8) :: x
    character(3) :: name
    real, pointer :: next(:)
  end type
  complex(8) :: scalar
  real :: matrix(3, 5, 2)
  character(kind=4, len=7) :: strings(6)
  type(point) :: points(4)

  call start_runtime()
  call start_devices()
  if (omp_get_num_devices() == 0) error stop 'libomptarget has no device'
  call check(new_scalar(0), storage_size(scalar))
  call check(new_matrix(0, 5_8), storage_size(matrix) * size(matrix))
  call check(new_strings(0, 6_8, 7), storage_size(strings) * size(strings))
  call check(new_points(0, 4_8), storage_size(points) * size(points))
  if (new_matrix(0, -2_8) /= 0 .or. requested /= 0) error stop 'a negative extent took room'
  print '(a)', 'ok'
contains
  subroutine check(address, bits)
    integer(c_intptr_t), intent(in) :: address
    integer, intent(in) :: bits
    integer(1), target :: sent(bits / 8), received(bits / 8)
    type(c_ptr) :: on_device
    integer :: i, host

    if (requested /= bits / 8) error stop 'asked for another size'
    on_device = transfer(address, on_device)
    host = omp_get_initial_device()
    sent = [(int(mod(i, 100), 1), i = 1, size(sent))]
    received = -1
    if (omp_target_memcpy(on_device, c_loc(sent), requested, 0_8, 0_8, 0, host) /= 0) error stop 'cannot write'
    if (omp_target_memcpy(c_loc(received), on_device, requested, 0_8, 0_8, host, 0) /= 0) error stop 'cannot read'
    if (any(received /= sent)) error stop 'the data changed'
    call delete(0, address)
    if (live /= 0) error stop 'not freed'
  end subroutine
end program
