subroutine step(grid, n, queue)
  type(field) :: grid
  real :: total, scratch(8)
  !$acc data copy(grid%u(1:n, :)) copyin(readonly: n) create(zero: scratch) if(n > 0) default(present)
  !$acc parallel loop gang(num: 4, static: *) vector(length: 32) collapse(force: 2) &
  !$acc& reduction(+: total) private(scratch) async(queue) wait(devnum: 0: queues: 1, 2)
  rows: do j = 1, n
    do i = 1, n
      !$acc cache(readonly: grid%u(i - 1:i + 1, j))
      !$acc atomic capture
      total = total + 1; last = total
      !$acc end atomic
      if (i > j) cycle rows
    end do
  end do rows
  !$acc kernels device_type(nvidia, *) num_gangs(1, 2, 3) self
  !$acc loop tile(*, 4) independent
  do concurrent(i=1:n, j=1:n)
    grid%u(i, j) = 0
  end do
  !$acc end kernels
  !$acc host_data use_device(scratch) if_present
  call library(scratch)
  !$acc end host_data
  !$acc end data
end subroutine
