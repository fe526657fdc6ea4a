! Derived types with every sort of default initialisation.
module shapes
  implicit none
  integer, target :: anchor = 5

  type :: inner
    integer :: n = 7
    real :: w(-1:1) = [1., 2., 3.]
    real :: filled(2, 2) = 4.
    real :: untouched
  end type

  type :: outer
    character(5) :: text = 'hello'
    type(inner) :: one, many(2, 3)
    type(inner) :: given = inner(1, 2., 3., 4.)
    real, allocatable :: heap(:, :)
    integer, pointer :: aimed => anchor, unaimed(:) => null()
    class(inner), allocatable :: either
    class(*), allocatable :: anything
    character(:), allocatable :: string
    logical :: flag = .true.
  end type

  type, extends(inner) :: child
    complex :: z = (1, 2)
  end type

  type :: weight(k)
    integer, kind :: k
    real(k) :: value = k
  end type

  type :: hooked
    procedure(answer), pointer, nopass :: hook => answer, spare => null()
    integer :: calls = 3
  end type

  ! The program has these in sight, and needs no descriptor for them.
  type :: limits
    integer :: least = 1, most = 9
  end type
  type :: settings
    type(limits) :: range
    character(8) :: label = 'defaults'
  end type
  type(settings) :: config
contains
  integer function answer()
    answer = 42
  end function
end module
