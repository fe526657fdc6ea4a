! Private copies and reductions of components, strings and common blocks, and clauses on every kind of dummy.
module kinds_of_variable
  implicit none
  type :: cell
    real :: weight(0:3) = 0
    integer :: hits = 0
    real, allocatable :: flux(:)
  end type
contains
  subroutine label(text, tags, extra, any_rank)
    character(*) :: text, tags(:)
    real, optional :: extra(2:)
    integer :: any_rank(..), i
    !$acc data copyin(any_rank) copy(extra(3:))
    !$acc parallel loop firstprivate(text) copyout(tags(:size(tags)))
    do i = 1, size(tags)
      text(1:1) = achar(48 + i)
      tags(i) = text
      if (present(extra)) extra(2 + i) = i
    end do
    !$acc end data
    !$acc serial copy(text(1:2))
    text(2:2) = '!'
    !$acc end serial
  end subroutine

  subroutine scaled(v, n)
    integer :: n
    real :: v(0:n)
    !$acc routine seq
    v = 2 * v
  end subroutine
end module

program private_parts
  use kinds_of_variable
  implicit none
  type(cell) :: c, many(2)
  character(3) :: word, tags(2)
  real :: extra(3), out(8), p, q
  integer :: i, which, numbers(2, 2) = 1
  common /scratch/ p, q
  allocate (c%flux(-1:2), source=1.0)
  which = 2; p = -1
  !$acc parallel loop private(c%weight, /scratch/) reduction(+:c%hits, c%flux(0:1), many(which)%hits) copyout(out)
  do i = 1, 8
    p = i; q = 2 * p
    c%weight = q
    call scaled(c%weight, 3)
    out(i) = c%weight(0)
    c%hits = c%hits + 1
    c%flux(1) = c%flux(1) + 1
    many(which)%hits = many(which)%hits + 2
  end do
  if (sum(out) /= 144 .or. any(c%weight /= 0) .or. p /= -1) error stop 1
  if (c%hits /= 8 .or. any(c%flux /= [1, 1, 9, 1]) .or. any(many%hits /= [0, 16])) error stop 2

  word = 'abc'; extra = 0
  call label(word, tags, any_rank=numbers)
  call label(word, tags, extra, numbers)
  if (word /= 'a!c' .or. any(tags /= ['1!c', '2!c']) .or. any(extra /= [0, 1, 2])) error stop 3
  print '(a)', 'ok'
end program
