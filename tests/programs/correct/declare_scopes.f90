! `declare` in a block, beside statement functions, with `entry`, and on one member of a common block.
module counters
  integer :: kept, other
  common /pair/ kept, other
  !$acc declare create(kept)
  integer, allocatable, private :: hidden(:)
  !$acc declare create(hidden)
contains
  integer function through_hidden()
    integer :: total
    !$acc declare copyout(total)
    allocate (hidden(3))
    !$acc serial present(hidden)
    hidden = 2
    total = sum(hidden)
    !$acc end serial
    !$acc update self(total)
    deallocate (hidden)
    through_hidden = total
  end function
end module

function doubled(v) result(r)
  dimension v(3)
  !$acc declare copyin(v) copyout(r)
  twice(x) = 2 * x
  !$acc serial
  r = twice(sum(v))
  !$acc end serial
  return
end

subroutine first(w)
  real :: w(2)
  !$acc declare copy(w)
  !$acc kernels
  w = w + 1
  !$acc end kernels
  entry again(w)
  !$acc kernels
  w = 2 * w
  !$acc end kernels
end

program declare_scopes
  use counters
  real :: v(3) = [1, 2, 3], w(2) = 1
  if (doubled(v) /= 12) error stop 1
  call first(w); call again(w)
  if (any(w /= 8)) error stop 2
  if (through_hidden() /= 6) error stop 3
  do i = 1, 2
    inner: block
      real, allocatable :: work(:)
      !$acc declare create(work)
      allocate (work(i))
      !$acc kernels present(work)
      work = i
      w(i) = sum(work)
      !$acc end kernels
      if (i == 1) exit inner
    end block inner
  end do
  if (any(w /= [1, 4])) error stop 4
  kept = 1; other = 2
  !$acc update device(kept)
  !$acc serial copy(other)
  other = other + kept
  !$acc end serial
  if (other /= 3) error stop 5
  print '(a)', 'ok'
end program
