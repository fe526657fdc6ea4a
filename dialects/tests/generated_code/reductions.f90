! Each subroutine checks that it gets the operator's identity, and leaves a partial result. See inline.rs.
module reductions
  implicit none
contains
  subroutine add_section(a, first, last)
    integer :: a(:)
    integer, value :: first, last
    if (any(a(first + 1:last + 1) /= 0)) error stop 'add'
    a = 5
  end subroutine

  subroutine add_allocatable(a)
    real(8), allocatable :: a(:, :)
    if (.not. allocated(a)) return
    if (any(lbound(a) /= [0, 2]) .or. any(a /= 0)) error stop 'add to an allocatable'
    a(1, 3) = 2
  end subroutine

  subroutine add_pointer(p)
    integer, pointer :: p
    p = p + 3
  end subroutine

  subroutine mul_complex(z)
    complex :: z
    z = z*(0, 1)
  end subroutine

  subroutine max_real(x)
    real :: x(2)
    x(1) = max(x(1), -huge(x))
    x(2) = max(x(2), -3.0)
  end subroutine

  subroutine min_real(x)
    real(10) :: x
    if (x < huge(x)) error stop 'min'
    x = 2
  end subroutine

  subroutine max_integer(i)
    integer(1) :: i
    if (i /= -huge(i) - 1) error stop 'max'
    i = -5
  end subroutine

  subroutine min_integer(i)
    integer(16) :: i
    if (i /= huge(i)) error stop 'min'
    i = -5
  end subroutine

  subroutine min_unsigned(u)
    unsigned :: u
    if (u /= huge(u)) error stop 'unsigned min'
  end subroutine

  subroutine iand_bits(i)
    integer :: i
    i = iand(i, 6)
  end subroutine

  subroutine ior_bits(i)
    integer :: i
    i = ior(i, 9)
  end subroutine

  subroutine xor_bits(i)
    integer :: i
    i = ieor(i, 3)
  end subroutine

  subroutine land_flags(l)
    logical :: l(4)
    l = l .and. [.true., .false., .true., .false.]
  end subroutine

  subroutine lor_flags(l)
    logical :: l(4)
    l = l .or. [.true., .false., .true., .false.]
  end subroutine

  subroutine eqv_flags(l)
    logical :: l(4)
    l = l .eqv. [.true., .false., .true., .false.]
  end subroutine

  subroutine neqv_flags(l)
    logical :: l(4)
    l = l .neqv. [.true., .false., .true., .false.]
  end subroutine
end module

program main
  use reductions
  implicit none
  integer, target :: sums(8) = 1, bits = 12
  integer, pointer :: total
  real(8), allocatable :: field(:, :)
  complex :: z = (2, 3)
  real :: highest(2) = -7
  real(10) :: lowest = 4
  integer(1) :: small = -9
  integer(16) :: large = 0
  unsigned :: count = 7u
  logical :: flags(4, 4) = spread([.true., .true., .false., .false.], 2, 4)

  call add_section(sums(8:1:-2), 1, 2)
  if (any(sums /= [1, 1, 1, 6, 1, 6, 1, 1])) error stop 'sums'
  total => sums(1)
  call add_pointer(total)
  call add_allocatable(field)
  allocate(field(0:1, 2:3), source=1d0)
  call add_allocatable(field)
  if (sums(1) /= 4 .or. field(1, 3) /= 3 .or. sum(field) /= 6) error stop 'descriptors'
  deallocate(field)

  call mul_complex(z)
  call max_real(highest)
  call min_real(lowest)
  if (z /= (-3, 2) .or. any(highest /= [-7, -3]) .or. lowest /= 2) error stop 'reals'
  call max_integer(small)
  call min_integer(large)
  call min_unsigned(count)
  call iand_bits(bits)
  call ior_bits(bits)
  call xor_bits(bits)
  if (small /= -5 .or. large /= -5 .or. count /= 7u .or. bits /= 14) error stop 'integers'

  call land_flags(flags(:, 1))
  call lor_flags(flags(:, 2))
  call eqv_flags(flags(:, 3))
  call neqv_flags(flags(:, 4))
  if (any(merge(1, 0, pack(flags, .true.)) /= [1, 0, 0, 0, 1, 1, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0])) error stop 'flags'
  print '(a)', 'ok'
end program
