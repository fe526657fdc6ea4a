! --- the_dynamic_type_picks_the_binding
module m
  type, abstract :: solver
    real, allocatable, private :: w(:)
  contains
    procedure(step), deferred :: run
    procedure :: start, show
  end type
  abstract interface
    subroutine step(s)
      import
      class(solver) :: s
    end
  end interface
  type, extends(solver) :: on_host
  contains
    procedure :: run => host_run
  end type
  type, extends(solver) :: on_device
  contains
    procedure :: run => device_run
  end type
contains
  subroutine start(s)
    class(solver) :: s
    allocate(s%w(8), source=0.)
    !$acc enter data copyin(s, s%w)
  end
  subroutine host_run(s)
    class(on_host) :: s
    s%w = 1
  end
  subroutine device_run(s)
    class(on_device) :: s
    !$acc kernels present(s%w)
    s%w = 1
    !$acc end kernels
  end
  subroutine show(s)
    class(solver) :: s
    select type (s) ! mend
    class is (on_device) ! mend
      !$acc update self(s%w) ! mend
    end select ! mend
    print *, s%w ! expect: stale-host
    !$acc exit data delete(s%w, s)
  end
end
program p
  use m
  class(solver), allocatable :: s
  if (command_argument_count() == 0) then
    allocate(on_host :: s)
  else
    allocate(on_device :: s)
  end if
  call s%start()
  call s%run()
  call s%show()
end
! --- procedure_pointers_and_arguments
module m
  type hook
    procedure(fill), pointer, nopass :: run => null()
  end type
contains
  subroutine fill(a)
    real :: a(8)
    !$acc kernels present(a)
    a = 1
    !$acc end kernels
  end
  subroutine apply(f, a)
    procedure(fill) :: f
    real :: a(8)
    call f(a)
  end
end
program p
  use m
  type(hook) :: h
  real :: a(8)
  h%run => fill
  !$acc data create(a)
  call apply(h%run, a)
  !$acc update self(a) ! mend
  print *, a ! expect: stale-host
  !$acc end data
end
! --- equivalence
program p
  real :: whole(8), low(4), high(4)
  equivalence (whole(1), low(1)), (whole(5), high(1))
  whole = 0
  !$acc data copyin(whole)
  !$acc kernels present(high)
  high = 1
  !$acc end kernels
  print *, low
  !$acc update self(high) ! mend
  print *, whole ! expect: stale-host
  !$acc end data
end
! --- buffers_of_mpi
program p
  real :: out(8), in(8), sum(8)
  integer :: status(6)
  in = 0
  !$acc data create(out) copyin(in) copyout(sum)
  !$acc kernels
  out = 1
  !$acc end kernels
  !$acc update self(out) ! mend
  call mpi_sendrecv(out, 8, kind, 1, 0, in, 8, kind, 1, 0, 0, status, ierror) ! expect: stale-host
  !$acc update device(in) ! mend
  !$acc kernels
  sum = in ! expect: stale-device
  !$acc end kernels
  !$acc end data
end
! --- mpi_on_the_device_does_not_wait
program p
  real :: out(8)
  !$acc data create(out)
  !$acc kernels async
  out = 1
  !$acc end kernels
  !$acc wait ! mend
  !$acc host_data use_device(out)
  call mpi_send(out, 8, kind, 1, 0, 0, ierror) ! expect: missing-wait
  !$acc end host_data
  !$acc wait
  !$acc end data
end
! --- netcdf_and_hdf5
program p
  real :: a(8), b(8)
  integer, external :: nf90_put_var
  !$acc data create(a, b)
  call h5dread_f(id, kind, a, [8], ierror)
  !$acc update device(a) ! mend
  !$acc kernels
  b = a ! expect: uninitialized-device
  !$acc end kernels
  !$acc update self(b) ! mend
  ierror = nf90_put_var(id, 1, b) ! expect: stale-host
  !$acc end data
end
! --- intents_of_an_interface
module c
  interface
    subroutine noise(x, seed) bind(c, name='make_noise')
      real, intent(out) :: x(*)
      real, intent(in) :: seed(*)
    end
  end interface
end
program p
  use c
  real :: a(8), seed(8)
  a = 0
  seed = 0
  !$acc data copyin(a, seed)
  call noise(a, seed)
  !$acc update device(a) ! mend
  !$acc kernels
  seed = a ! expect: stale-device
  !$acc end kernels
  !$acc end data
end
! --- a_timer_hides_nothing
module m
  real, allocatable :: a(:)
end
program p
  use m
  allocate(a(8))
  !$acc data create(a)
  !$acc kernels
  a(:) = 1
  !$acc end kernels
  call wall_clock(t)
  !$acc update self(a) ! mend
  print *, a ! expect: stale-host
  !$acc end data
end
! --- associated_with_a_target
module m
contains
subroutine s(a, own)
  real, target :: a(8)
  real, pointer :: q(:)
  logical :: own
  q => a
  if (own) allocate(q(8))
  if (.not. associated(q, a)) deallocate(q)
end
end
program p
  use m
  real :: a(8)
  !$acc data create(a)
  call s(a, command_argument_count() > 0)
  !$acc end data
end
! --- a_constant_argument_hides_nothing
subroutine scale(factors, x)
  real :: factors(2), x(8)
  !$acc kernels copyin(factors)
  x = factors(1)
  !$acc end kernels
end
program p
  real, parameter :: factors(2) = 2
  real, target :: x(8)
  !$acc data create(x)
  call scale(factors, x)
  !$acc update self(x) ! mend
  print *, x ! expect: stale-host
  !$acc end data
end
