! Constants are present wherever they are passed, and nothing is copied back to them.
module m
  use openacc
  implicit none
  type rule
    integer :: k
  end type
  integer, parameter :: table(2, 2) = reshape([1, 2, 3, 4], [2, 2])
contains
  integer function total(a, r, word)
    integer, intent(in) :: a(:)
    type(rule), intent(in) :: r
    character(*), intent(in) :: word
    if (.not. acc_is_present(a)) error stop 1
    !$acc update device(a)
    !$acc update self(a)
    !$acc serial present(a) default(present) copyout(total)
    total = sum(a) + r%k + len_trim(word)
    !$acc end serial
    !$acc kernels
    total = total + a(1)
    !$acc end kernels
    !$acc data copy(a, r)
    !$acc end data
  end
end
program p
  use m
  integer :: column = 2
  if (total(table(:, column), rule(10), 'abc') /= 23 .or. total([5, 6], rule(0), 'a ') /= 17) error stop 2
  print '(a)', 'ok'
end
