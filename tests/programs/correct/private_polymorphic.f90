! Private copies of polymorphic variables keep their dynamic types.
! not on a GPU: a kernel cannot
module m
  implicit none
  type base
    integer :: k = 2
  contains
    procedure :: weight => base_weight
  end type
  type, extends(base) :: heavy
    integer, allocatable :: extra(:)
  contains
    procedure :: weight => heavy_weight
  end type
contains
  integer function base_weight(self)
    !$acc routine seq
    class(base), intent(in) :: self
    base_weight = self%k
  end
  integer function heavy_weight(self)
    !$acc routine seq
    class(heavy), intent(in) :: self
    heavy_weight = self%k + 100 * size(self%extra)
  end
  subroutine dummies(self, many)
    class(base) :: self, many(0:)
    integer :: a(8), i
    !$acc parallel loop firstprivate(self, many)
    do i = 1, 8
      many(0)%k = i
      a(i) = self%weight() + many(0)%weight() + many(1)%k
    end do
    if (any(a /= [(305 + 300 + i + 5, i = 1, 8)]) .or. many(0)%k /= 5) error stop 1
    !$acc parallel loop private(self, many)
    do i = 1, 8
      self%k = i
      many(1)%k = i
      a(i) = self%weight() + many(1)%weight()
    end do
    if (any(a /= [(600 + 2 * i, i = 1, 8)]) .or. self%k /= 5) error stop 2
  end
end
program p
  use m
  implicit none
  class(base), allocatable :: one, many(:), none
  class(*), allocatable :: anything(:)
  integer :: a(8), i
  allocate (one, source=heavy(5, [1, 2, 3]))
  allocate (many(2:3), source=one)
  allocate (anything, source=[4, 5])
  call dummies(one, many)
  !$acc parallel loop firstprivate(one, anything) private(many, none)
  do i = 1, 8
    many(3)%k = i
    a(i) = one%weight() + many(3)%weight() + merge(1, 0, allocated(none))
    select type (anything)
    type is (integer)
      a(i) = a(i) + anything(2)
    end select
  end do
  if (any(a /= [(610 + i, i = 1, 8)]) .or. many(3)%k /= 5) error stop 3
  print '(a)', 'ok'
end
