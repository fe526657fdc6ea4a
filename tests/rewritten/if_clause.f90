! Either side of an if clause computes the same, and neither changes the originals of its private variables.
program if_clause
  implicit none
  call check(.true., 6)
  call check(.false., 6)
  print '(a)', 'ok'
contains
  subroutine check(on_device, n)
    logical, intent(in) :: on_device
    integer, intent(in) :: n
    integer :: values(n), weights(n), offset, scratch, total, runs, i
    offset = 10
    scratch = -1
    i = -2
    total = 100
    runs = 0
    weights = 2
    !$acc serial if(on_device) copyout(values) copy(runs, total) firstprivate(offset, weights) private(scratch)
    offset = offset + 1
    weights(1) = 3
    !$acc loop reduction(+:total)
    do i = n, 1, -1
      scratch = offset + i*weights(i)
      values(i) = scratch
      total = total + i
    end do
    do while (runs < 3)
      runs = runs + 1
    end do
    !$acc end serial
    if (any(values /= [14, 15, 17, 19, 21, 23]) .or. total /= 121 .or. runs /= 3) error stop 1
    if (offset /= 10 .or. scratch /= -1 .or. i /= -2 .or. any(weights /= 2)) error stop 2
  end subroutine
end program
