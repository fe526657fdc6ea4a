! The numeric intrinsics that a math library lacks, for both kinds of real.
module math_4
  use ending
  implicit none
  private
  integer, parameter :: wp = 4
  ! How the kind is spelled by C, by flang's library and by LLVM; and for a complex number, by flang's and by libgcc.
  character(*), parameter :: c = 'f', bytes = '4', llvm = 'f32', letter = 'c', libgcc = 'sc'
#include "math_of_kind.f90"
end module

module math_8
  use ending
  implicit none
  private
  integer, parameter :: wp = 8
  character(*), parameter :: c = '', bytes = '8', llvm = 'f64', letter = 'z', libgcc = 'dc'
#include "math_of_kind.f90"
end module

! A GPU keeps no exception flags, so an intrinsic such as `nearest` has none to raise.
module exceptions
  use ending
  implicit none
  private
contains
  integer(4) function map_exception(flags) bind(c, name=runtime//'MapException')
    integer(4), value :: flags
    map_exception = flags
  end function

  subroutine raise_exception(flags) bind(c, name=runtime//'feraiseexcept')
    integer(4), value :: flags
  end subroutine
end module
