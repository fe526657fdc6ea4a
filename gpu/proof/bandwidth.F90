! The card's copy bandwidth: the driver copies one of the triad's arrays, as often as the triad runs.
program bandwidth
  use, intrinsic :: iso_c_binding
  use openacc
  implicit none
  integer(c_size_t), parameter :: bytes = 8_c_size_t * SIZE
  type(c_ptr) :: from, to
  integer(8) :: start, finish, rate
  real(8) :: seconds
  integer :: step
  from = acc_malloc(bytes)
  to = acc_malloc(bytes)
  if (.not. (c_associated(from) .and. c_associated(to))) error stop 'out of device memory'
  call acc_memcpy_device(to, from, bytes)
  call acc_wait_all()
  call system_clock(start)
  do step = 1, STEPS
    call acc_memcpy_device_async(to, from, bytes, 1)
  end do
  call acc_wait_all()
  call system_clock(finish, rate)
  seconds = real(finish - start, 8) / rate
  print '(f0.1, a)', 2d-9 * bytes * STEPS / seconds, ' GB/s, read and written'
  print '(a, f10.5)', 'seconds ', seconds
  print '(a)', 'ok'
end program
