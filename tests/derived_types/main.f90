! Each dummy below is dirty on entry, so that a store that is missing shows.
program main
  use shapes
  implicit none
  type :: local
    integer :: id = 11
    type(weight(8)) :: heavy
    type(weight(4)) :: light
  end type
  type(outer) :: outers(2)
  type(inner) :: inners(4, 3)
  type(child) :: children(3)
  type(local) :: locals(2)
  type(hooked) :: hooks(2)

  inners = inner(0, 0., 0., 0.)
  call reset_section(inners(1:3:2, 2:))
  call expect(count(inners%n == 7) == 4 .and. inners(3, 3)%n == 7 .and. inners(2, 2)%n == 0, 'a section with gaps')
  call reset_optional()
  call reset_optional(inners(4, 1))
  call expect(is_default(inners(4, 1)), 'an optional dummy')

  outers%text = 'dirty'
  outers%flag = .false.
  outers(2)%many = inner(0, 0., 0., 0.)
  outers(2)%given%n = 0
  nullify(outers(2)%aimed)
  allocate(outers(2)%unaimed(1))
  call reset_outers(outers)
  call automatic(3)
  call automatic(0)

  children = child(0, 0., 0., 0., (0, 0))
  call reset_polymorphic(children)
  call expect(all(children%z == (1, 2)), 'a polymorphic dummy')

  locals = local(0, weight(8)(0), weight(4)(0))
  nullify(hooks(2)%hook)
  hooks(2)%spare => answer
  call reset_others(locals, hooks)
  call expect(config%range%most == 9, 'a module variable')
  print '(a)', 'ok'
contains
  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  elemental logical function is_default(x)
    type(inner), intent(in) :: x
    is_default = x%n == 7 .and. all(x%w == [1., 2., 3.]) .and. all(x%filled == 4.)
  end function

  subroutine reset_section(x)
    type(inner), intent(out) :: x(0:, 5:)
    call expect(all(is_default(x)), 'an assumed-shape dummy')
  end subroutine

  subroutine reset_optional(x)
    type(inner), intent(out), optional :: x
  end subroutine

  subroutine reset_polymorphic(x)
    class(inner), intent(out) :: x(:)
  end subroutine

  subroutine reset_outers(x)
    type(outer), intent(out) :: x(2)
    call check_outer(x(1))
    call check_outer(x(2))
  end subroutine

  subroutine automatic(n)
    integer, intent(in) :: n
    type(outer) :: x(-1:n - 2)
    type(child) :: y(n, 2)
    integer :: i
    do i = -1, n - 2
      call check_outer(x(i))
    end do
    call expect(all(is_default(y%inner)) .and. all(y%z == (1, 2)), 'an extended type')
  end subroutine

  subroutine check_outer(x)
    type(outer), intent(inout) :: x
    call expect(x%text == 'hello' .and. x%flag, 'scalars')
    call expect(is_default(x%one) .and. all(is_default(x%many)), 'nested records')
    call expect(x%given%n == 1 .and. x%given%untouched == 4., 'a record with its own initial value')
    call expect(associated(x%aimed, anchor) .and. .not. associated(x%unaimed), 'pointers')
    call expect(.not. (allocated(x%heap) .or. allocated(x%either) .or. allocated(x%anything)), 'allocatables')
    call expect(same_type_as(x%either, x%one) .and. .not. allocated(x%string), 'declared types')
    allocate(x%heap(2, 3), source=1.)
    allocate(child :: x%either)
    x%anything = 3
    x%string = 'grown'
    call expect(size(x%heap) == 6 .and. len(x%string) == 5, 'allocation')
  end subroutine

  subroutine reset_others(x, y)
    type(local), intent(out) :: x(:)
    type(hooked), intent(out) :: y(:)
    call expect(all(x%id == 11) .and. all(x%heavy%value == 8) .and. all(x%light%value == 4), 'kind parameters')
    call expect(y(2)%hook() == 42 .and. .not. associated(y(2)%spare) .and. y(2)%calls == 3, 'procedure pointers')
  end subroutine
end program
