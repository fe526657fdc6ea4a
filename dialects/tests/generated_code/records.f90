! Private copies of derived types. See inline.rs for what the calls mean.
module records
  implicit none
  type :: settings
    integer :: steps = 10
    character(4) :: name = 'base'
    real :: weights(0:1) = [0.25, 0.75]
    integer, pointer :: shared(:) => null()
  end type
  type :: node
    integer :: key = -1
    type(node), allocatable :: next
  end type
  type :: workspace
    type(settings) :: options
    integer, allocatable :: values(:)
    class(*), allocatable :: anything
    type(node) :: chain
  end type
  type :: callback
    integer :: calls = 3
    procedure(), pointer, nopass :: action => null()
  end type
contains
  subroutine private_defaults(all)
    type(settings) :: all(2)
    if (any(all%steps /= 10) .or. all(2)%name /= 'base' .or. all(2)%weights(1) /= 0.75) error stop 'defaults'
    if (associated(all(1)%shared)) error stop 'a pointer component'
  end subroutine

  subroutine private_callback(c)
    type(callback) :: c
    if (c%calls /= 3 .or. associated(c%action)) error stop 'a procedure pointer'
  end subroutine

  subroutine private_workspace(w)
    type(workspace) :: w
    if (w%options%steps /= 10 .or. lbound(w%values, 1) /= 0 .or. size(w%values) /= 3) error stop 'components'
    w%values = [1, 2, 3, 4, 5]
  end subroutine

  subroutine change(w)
    type(workspace) :: w
    if (w%options%steps /= 4 .or. any(w%values /= 8) .or. w%chain%next%next%key /= 2) error stop 'deep copy'
    if (.not. associated(w%options%shared) .or. .not. allocated(w%anything)) error stop 'descriptors'
    w%values = 0
    w%chain%next%next%key = 0
    allocate(w%chain%next%next%next)
  end subroutine

  subroutine firstprivate_workspace(w)
    type(workspace) :: w
    call change(w)
  end subroutine

  subroutine firstprivate_workspaces(all)
    type(workspace), allocatable :: all(:)
    call change(all(2))
  end subroutine

  subroutine firstprivate_some(all, first, last)
    type(workspace) :: all(:)
    integer, value :: first, last
    call change(all(3))
  end subroutine
end module

program main
  use records
  implicit none
  call test
  print '(a)', 'ok'
contains
  subroutine test
    type(settings) :: options(2)
    type(callback) :: c
    type(workspace) :: work
    type(workspace), allocatable :: many(:)
    integer, target :: shared(2)

    options%steps = 0
    c%calls = 0
    call private_defaults(options)
    call private_callback(c)

    work%options%steps = 4
    work%options%shared => shared
    allocate(work%values(0:2), source=8)
    allocate(work%anything, source='text')
    allocate(work%chain%next)
    allocate(work%chain%next%next)
    work%chain%next%next%key = 2
    allocate(many(3), source=work)
    call private_workspace(work)
    call firstprivate_workspace(work)
    call firstprivate_workspaces(many)
    call firstprivate_some(many, 1, 2)
    ! The originals must still pass the checks that their copies passed.
    call change(work)
    call change(many(2))
    call change(many(3))
  end subroutine
end program
