! A bound routine is replaced only where the construct is offloaded.
module versions
  implicit none
contains
  integer function on_device(x)
    !$acc routine seq
    integer, intent(in) :: x
    on_device = -x
  end function on_device

  integer function on_host(x)
    !$acc routine seq bind(on_device)
    integer, intent(in) :: x
    on_host = x
  end function on_host
end module versions

program routine_bind
  use versions
  implicit none
  integer :: a(100), i, pass

  do pass = 1, 2
    !$acc parallel loop if(pass == 1) copyout(a)
    do i = 1, 100
      a(i) = on_host(i)
    end do
    if (sum(a) /= merge(-5050, 5050, pass == 1)) error stop 1
  end do
  print '(a)', 'ok'
end program routine_bind
