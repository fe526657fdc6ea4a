! Clauses do nothing on absent arguments, unallocated variables, null pointers and their parts, or under a false `if`.
module m
  implicit none
  type inner
    integer :: n = 4, fixed(0:3) = 0
    real, allocatable :: x(:)
    real, pointer :: p(:) => null()
  end type
  type outer
    integer :: padding(100)
    type(inner), allocatable :: in, many(:)
    type(inner), pointer :: link => null()
  end type
contains
  subroutine optionals(plain, poly, array, sized, count, word, heap, aim)
    type(inner), optional :: plain
    class(outer), optional :: poly
    real, optional :: array(:), sized(4)
    integer, optional :: count
    character(*), optional :: word
    real, allocatable, optional :: heap(:)
    real, pointer, optional :: aim(:)
    integer :: given
    !$acc enter data copyin(plain, plain%x(1:plain%n), plain%fixed, poly%in%x(2:3), array(1:size(array)), sized(1:count))
    !$acc update self(plain%x, plain%fixed(1:2), poly%in%p, heap(1:2), aim)
    !$acc data copy(array(1:size(array)), count, heap, aim) present(plain%p, poly%link%x)
    !$acc serial present(plain%x, plain%fixed, poly%in%x) copy(sized) copyout(given)
    given = 0
    if (present(plain)) given = plain%x(1) + plain%fixed(0)
    if (present(poly)) given = poly%in%x(1)
    if (present(array)) given = array(1)
    if (present(sized)) given = sized(1)
    if (present(count)) given = count
    if (present(word)) given = len(word)
    if (present(heap)) given = heap(1)
    if (present(aim)) given = aim(1)
    !$acc end serial
    !$acc host_data use_device(plain%x, array)
    !$acc end host_data
    !$acc end data
    !$acc exit data copyout(plain%x(1:plain%n), poly%in%x, array) detach(plain%p) delete(plain%fixed, plain)
    if (given /= 0) error stop 1
  end
end
program p
  use m
  implicit none
  type(outer) :: o
  type(outer), pointer :: nowhere => null()
  type(inner), allocatable :: none(:), one(:)
  integer :: far = huge(1), found
  call optionals()
  allocate (one(1))
  !$acc enter data copyin(o%in%x, o%many(2)%x(1:2), o%link%p, nowhere%link%x, none(1)%fixed) attach(o%link%p)
  !$acc update device(nowhere%in%x(1:nowhere%in%n)) if(associated(nowhere))
  !$acc update self(one(far)%x(1:one(far)%n)) if(far == 1)
  !$acc serial copy(nowhere%in%x, o%link%fixed) copyout(found)
  found = 0
  if (associated(nowhere)) found = nowhere%in%x(1)
  !$acc end serial
  !$acc exit data delete(o%in%x, o%link%p, nowhere%link%x)
  if (found /= 0) error stop 2
  print '(a)', 'ok'
end
