! Macros in directives and statements, conditions between continuation lines, and backslashes.
#define LEVELS gang vector
#define SIZE 4
#define ON_DEVICE(text) !$acc text
program macros
  implicit none
  integer :: a(SIZE), b(SIZE), i
  character(*), parameter :: path = 'c:\' // repeat('\', SIZE)
  b = 1
  !$acc parallel loop LEVELS &
#ifdef _OPENACC
  !$acc& copyout(a(1:SIZE)) &
#else
  !$acc& no such clause &
#endif
  !$acc& copyin(b)
  do i = 1, &
#if SIZE > 2
    SIZE
#endif
    a(i) = b(i) + i
  end do
  ON_DEVICE(wait)
  !@acc a = 2 * a
  if (sum(a) /= 28 .or. len(path) /= 7) error stop 1
  if (__LINE__ /= 26) error stop 2
  print '(a)', 'ok'
end program
