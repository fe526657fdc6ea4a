! `do concurrent` in constructs: masks, locality, typed indices, and bodies that branch.
program do_concurrent_locality
  implicit none
  integer :: a(4, 5), i, j, t, seed, total
  integer(8) :: wide(3)
  t = -1; seed = 7; total = 0; a = 0
  !$acc parallel loop collapse(2) copy(a)
  do concurrent (j = 1:5, i = 1:4, i /= j) local(t) &
      local_init(seed) reduce(+:total)
    t = i * j
    seed = seed + t
    a(i, j) = seed
    total = total + 1
  end do
  if (sum(a) /= 16 * 7 + 120 .or. total /= 16 .or. t /= -1 .or. seed /= 7) error stop 1

  !$acc kernels
  do concurrent (j = 1:5, i = 1:4, i <= j) shared(a) default(none) local(t)
    select case (i)
    case (1); t = 1
    case default; t = 2
    end select
    a(i, j) = t
  end do
  do concurrent (integer(8) :: n = 3:1:-1)
    wide(n) = n * 3000000000_8
  end do
  !$acc end kernels
  if (a(1, 1) /= 1 .or. a(4, 5) /= 2 .or. a(2, 1) /= 9 .or. wide(3) /= 9000000000_8) error stop 2
  print '(a)', 'ok'
end program
