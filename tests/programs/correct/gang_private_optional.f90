! The lanes of a gang share its copies of optional arguments.
program gang_private_optional
  implicit none
  type :: pair
    integer :: x, y(3)
  end type
  type(pair) :: p
  integer :: s, fixed(4), shaped(5), first
  character(2) :: text
  first = 1000
  call fill(p, s, fixed, shaped, text, first)
  print '(a)', 'ok'
contains
  subroutine fill(p, s, fixed, shaped, text, first, missing)
    type(pair), optional :: p
    integer, optional :: s, fixed(4), shaped(:), first, missing
    character(2), optional :: text
    integer :: a(40, 6), i, j
    !$acc parallel loop gang private(p, s, fixed, shaped, text, missing) firstprivate(first) copyout(a)
    do j = 1, 6
      p%x = j
      p%y(2) = 2*j
      s = 3*j
      fixed(4) = 4*j
      shaped(5) = 5*j
      text = achar(j)
      if (present(missing)) missing = 1
      !$acc loop vector
      do i = 1, 40
        a(i, j) = p%x + p%y(2) + s + fixed(4) + shaped(5) + iachar(text(1:1)) + first + i
      end do
    end do
    if (any(a /= reshape([((16*j + 1000 + i, i=1, 40), j=1, 6)], [40, 6]))) error stop
  end subroutine
end program
