! Atomics on types that have no atomic instructions, and captures into variables of another type.
program atomic_conversions
  use openacc
  implicit none
  integer, parameter :: most = 20000
  character(8) :: vendor
  complex(8) :: z, seen_z(most)
  real(8) :: tickets(most)
  integer :: i, n, counter, real_parts(most)
  logical :: parity

  ! The stand-in for a GPU lets every waiting lane spin for long at a lock.
  call acc_get_property_string(0, acc_device_current, acc_property_vendor, vendor)
  n = merge(200, most, vendor == 'NVIDIA')
  z = 0
  counter = 0
  parity = .false.
  !$acc parallel loop copy(z, counter, parity) copyout(tickets, seen_z, real_parts)
  do i = 1, n
    !$acc atomic capture
    z = z + (1.0d0, 2.0d0)
    real_parts(i) = z
    !$acc end atomic
    !$acc atomic capture
    counter = counter + 1
    tickets(i) = counter
    !$acc end atomic
    !$acc atomic read
    seen_z(i) = counter
    !$acc atomic
    parity = parity .neqv. i > 1
  end do
  if (z /= cmplx(n, 2*n, 8) .or. .not. parity) error stop 1
  if (sum(tickets(:n)) /= n*(n + 1)/2 .or. sum(real_parts(:n)) /= n*(n + 1)/2) error stop 2
  if (any(seen_z(:n)%re < tickets(:n)) .or. any(seen_z(:n)%im /= 0)) error stop 3
  print '(a)', 'ok'
end program atomic_conversions
