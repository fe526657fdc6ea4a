! The `declare` of a procedure is visible in its internal procedures.
program declare_host_variables
  integer :: steps, plain
  !$acc declare create(steps)
  steps = 1
  plain = 1
  !$acc update device(steps)
  call step
  !$acc update self(steps)
  if (steps /= 2 .or. plain /= 1) error stop
  print '(a)', 'ok'
contains
  subroutine step
    !$acc serial
    steps = steps + 1
    plain = plain + 1
    !$acc end serial
  end subroutine
end
