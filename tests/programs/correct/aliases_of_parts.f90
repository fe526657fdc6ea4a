! Components, host variables and members of shared storage overlap their other names in a region.
module m
  implicit none
  type pair
    integer, allocatable :: u(:)
    integer, pointer :: p(:), q(:)
    integer :: fixed(64)
  end type
contains
  subroutine parts(s, plain)
    type(pair), target :: s
    integer :: plain(64), i
    integer, pointer :: view(:)
    view => s%u
    !$acc kernels present(s%u, s%p, s%q)
    s%u(2:64) = view(1:63)
    s%p(2:64) = s%q(1:63)
    !$acc end kernels
    associate (same => plain, inner => s%fixed)
      !$acc serial present(plain, s%fixed)
      do i = 2, 64
        plain(i) = same(i - 1) + 2
        s%fixed(i) = inner(i - 1) + 3
      end do
      !$acc end serial
    end associate
  end
end
program p
  use m
  implicit none
  type(pair), target :: s
  integer :: plain(64), left(64), right(64), ramp(64), i
  equivalence (left, right)
  ramp = [(i, i = 0, 63)]
  s%u = ramp
  allocate (s%p(64), source=ramp)
  s%q => s%p
  s%fixed = 0
  plain = 0
  left = ramp
  !$acc data copy(s, s%u, s%p, s%q, plain, left)
  call parts(s, plain)
  call internal()
  !$acc end data
  if (any(s%u /= max(ramp - 1, 0)) .or. any(s%p /= s%u) .or. any(left /= s%u)) error stop 1
  if (any(plain /= 2 * ramp) .or. any(s%fixed /= 3 * ramp)) error stop 2
  deallocate (s%p)
  print '(a)', 'ok'
contains
  subroutine internal()
    !$acc kernels
    left(2:64) = right(1:63)
    !$acc end kernels
  end
end
