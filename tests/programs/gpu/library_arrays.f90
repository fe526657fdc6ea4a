! The statements and intrinsics for which flang calls its library do on the device what they do on the host.
module statements
  implicit none
  type point
    real :: x, y = 5
  end type
contains
  subroutine keep(log, used, values)
    !$acc routine seq
    integer, intent(inout) :: log(:), used
    integer, intent(in) :: values(:)
    log(used + 1:used + size(values)) = values
    used = used + size(values)
  end subroutine

  subroutine negate(values, n)
    !$acc routine seq
    integer :: n, values(n)
    values = -values
  end subroutine

  subroutine assignments(log, used, n)
    !$acc routine seq
    integer :: log(:), used, n, i, status
    integer, target :: a(n)
    integer, pointer :: p(:), q(:)
    integer, allocatable :: b(:), c(:)
    type(point) :: points(n)
    a = [(i * i, i = 1, n)]
    p => a(2:)
    q => a(:n - 1)
    p = q
    call keep(log, used, a)
    call negate(a(::2), (n + 1) / 2)
    b = a(:3)
    b = [b, a, 7]
    call keep(log, used, [b, merge(1, 0, associated(p, a(2:))), merge(1, 0, associated(p, q))])
    allocate(b(2), stat=status)
    allocate(c(0:n - 1), source=a)
    call move_alloc(c, b)
    call keep(log, used, [b, lbound(b), status, merge(1, 0, allocated(c))])
    deallocate(c, stat=status)
    allocate(p, mold=b)
    p = 3
    call keep(log, used, [p, ubound(p), status])
    deallocate(p)
    forall (i = 1:n, a(i) > 0) a(:i) = a(i:1:-1) + i
    where (a > 0) a = a(n:1:-1)
    points(2) = point(1.0, 2.0)
    call keep(log, used, [a, nint(points%y)])
  end subroutine

  subroutine intrinsics(log, used, n)
    !$acc routine seq
    integer :: log(:), used, n, i, a(n), m(2, 3)
    a = [(mod(5 * i, 7), i = 1, n)]
    m = reshape(a(:4), [2, 3], pad=[8], order=[2, 1])
    call keep(log, used, [m, pack(a, a > 2), pack(a, a > 5, a), unpack(a, m > 4, 0), spread(m, 2, 2), cshift(a, -n / 2)])
    call keep(log, used, [findloc(m, 8), findloc(m, 8, 2), findloc(real(a), 3), findloc(a > 2, .true., back=.true.)])
    call keep(log, used, [iall(a, a > 3), iany(a), iparity(a), merge(1, 0, parity(a > 2)), matmul(m, transpose(m))])
    call keep(log, used, [nint(100 * [norm2(real(a)), norm2(real(m), 1)]), transfer(real(a), a), eoshift(a, 2)])
  end subroutine

  subroutine strings(log, used, n)
    !$acc routine seq
    integer :: log(:), used, n, i
    character(n) :: word
    character(:), allocatable :: text
    character(3), allocatable :: short(:)
    word = '  ab'
    text = trim(word) // adjustl(word) // adjustr(word) // repeat('xy', n / 2)
    text = text(2:) // '!'
    short = [word, adjustl(word)]
    call keep(log, used, [(ichar(text(i:i)), i = 1, len(text)), ichar(short(1)(3:3)), ichar(short(2)(3:3))])
    call keep(log, used, [index(text, 'ab'), index(text, 'ab', .true.), scan(text, 'yx'), verify(text, ' a'), len_trim(word)])
    select case (adjustl(word))
    case ('a':'b')
      call keep(log, used, [merge(1, 0, word < text)])
    end select
  end subroutine

  subroutine run_all(log, n)
    !$acc routine seq
    integer :: log(:), n, used
    used = 0
    log = 0
    call assignments(log, used, n)
    call intrinsics(log, used, n)
    call strings(log, used, n)
  end subroutine
end module

program library_arrays
  use statements
  implicit none
  integer :: device(300, 5:7), host(300), n
  !$acc parallel loop copyout(device)
  do n = 5, 7
    call run_all(device(:, n), n)
  end do
  do n = 5, 7
    call run_all(host, n)
    if (all(host == device(:, n))) cycle
    print *, 'result', findloc(host == device(:, n), .false.), 'differs for size', n
    error stop
  end do
  print '(a)', 'ok'
end program
