module state
  real, allocatable :: table(:)
  common /shared/ a, b
  !$acc declare create(table) copyin(/shared/)
contains
  pure real function twice(x)
    !$acc routine seq bind("twice_on_device") nohost
    twice = 2*x
  end function
  subroutine start
    !$acc init device_type(host) device_num(0)
    !$acc set default_async(1)
    !$acc enter data copyin(table(:3)) attach(p) async
    !$acc update self(table) device(a) if_present wait(1)
    !$acc exit data delete(table) detach(p) finalize
    !$acc wait(1, 2) async(3)
    !$acc shutdown
  end subroutine
end module
