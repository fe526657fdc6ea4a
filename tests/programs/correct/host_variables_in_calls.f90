! A construct calls internal procedures that use their host's variables.
module hosts
  implicit none
  type :: pair
    integer :: k, v(3)
  end type
contains
  subroutine every_form(a, n, text, spaced, p, object, z, one, many, fixed)
    integer :: n, a(0:n), spaced(-1:), shifted(2:4), results(n), i
    integer, optional :: one, many(:), fixed(3)
    integer, pointer :: p(:)
    integer, allocatable :: held(:)
    integer, save :: kept(3) = 1
    character(*) :: text
    character(2) :: words(2)
    class(pair) :: object
    complex, value :: z
    shifted = [2, 3, 4]
    words = ['ab', 'cd']
    held = [1, 2]
    kept = kept + 1
    !$acc parallel loop
    do i = 1, n
      results(i) = total(i)
    end do
    call from_a_sibling
    if (any(results /= [(3*total(i), i=1, n)])) error stop 1
  contains
    integer function total(k)
      !$acc routine seq
      integer :: k
      total = a(k) + shifted(2) + lbound(shifted, 1) + spaced(0) + p(1) + iachar(text(2:2)) + len(text) &
              + iachar(words(2)(2:2)) + kept(2) + held(2) + object%v(1) + int(aimag(z))
      if (present(one)) total = total + one
      if (present(many)) total = total + many(2)
      if (present(fixed)) total = total + fixed(3)
    end function
    integer function twice(k)
      integer :: k
      twice = 2*total(k)
    end function
    subroutine from_a_sibling
      integer :: j
      !$acc kernels loop independent
      do j = 1, n
        results(j) = results(j) + twice(j)
      end do
    end subroutine
  end subroutine

  subroutine private_copies(a, n)
    integer :: n, a(n, 4), work(n), j, everything
    everything = 0
    !$acc parallel loop gang private(work) reduction(+:everything) default(present)
    do j = 1, 4
      call fill
      call add
    end do
    if (everything /= 10*n) error stop 2
  contains
    subroutine fill
      !$acc routine vector
      integer :: i
      !$acc loop vector
      do i = 1, n
        work(i) = i*j
      end do
    end subroutine
    subroutine add
      !$acc routine vector
      integer :: i
      !$acc loop vector
      do i = 1, n
        a(i, j) = work(n + 1 - i)
      end do
      everything = everything + work(n)
    end subroutine
  end subroutine

  subroutine in_a_routine(column, n)
    !$acc routine vector
    integer :: n, column(n), work(n), own, i
    !$acc loop vector private(own)
    do i = 1, n
      own = 2*i
      call put
    end do
    call mirror
  contains
    subroutine put
      !$acc routine seq
      work(i) = own
    end subroutine
    subroutine mirror
      !$acc routine vector
      integer :: k
      !$acc loop vector
      do k = 1, n
        column(k) = work(n + 1 - k)
      end do
    end subroutine
  end subroutine
end module

program host_variables_in_calls
  use hosts
  implicit none
  integer :: a(300, 4), i, j, factor, borrowed, flag, calls
  integer, pointer :: p(:)
  allocate (p(2), source=7)
  a = 3
  call every_form(a, 4, 'hello', a(1:9:2, 1), p, pair(1, 9), (1., 2.))
  call every_form(a, 4, 'hello', a(:, 2), p, pair(1, 9), (1., 2.), 1, a(2:8:2, 3), a(:, 4))
  deallocate (p)

  !$acc parallel loop gang
  do j = 1, 4
    call in_a_routine(a(:, j), 300)
  end do
  if (any(a /= spread([(2*(301 - i), i=1, 300)], 2, 4))) error stop 5

  factor = 2
  flag = 0
  calls = 0
  !$acc data copy(a)
  call private_copies(a, 300)
  !$acc parallel loop collapse(2)
  do j = 1, 4
    do i = 1, 300
      call scale
    end do
  end do
  !$acc serial
  call add_up
  !$acc end serial
  !$acc end data
  if (any(a /= reshape([((2*(301 - i)*j, i=1, 300), j=1, 4)], [300, 4]))) error stop 3
  if (flag /= 7 .or. calls /= 1200 .or. borrowed /= 600 + 1200) error stop 4
  print '(a)', 'ok'
contains
  subroutine scale
    borrowed = a(i, j)
    a(i, j) = factor*borrowed
    if (i == 50 .and. j == 2) flag = 7
    !$acc atomic
    calls = calls + 1
  end subroutine
  subroutine add_up
    borrowed = a(1, 1)
    borrowed = borrowed + a(1, 2)
  end subroutine
end program
