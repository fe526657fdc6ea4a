! A `bind` clause applies to the calls that routines make on the device, on every thread, and not on the host.
module m
contains
  integer function on_device()
    !$acc routine seq
    on_device = 2
  end
  integer function which()
    !$acc routine seq bind(on_device)
    which = 1
  end
  integer function outer()
    !$acc routine seq
    outer = which()
  end
end
program p
  use m
  integer :: away(64), home
  !$acc parallel loop copyout(away)
  do i = 1, 64
    away(i) = outer()
  end do
  !$acc serial self copyout(home)
  home = outer()
  !$acc end serial
  if (any(away /= 2) .or. home /= 1 .or. outer() /= 1) error stop 1
  print '(a)', 'ok'
end
