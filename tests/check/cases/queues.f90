! --- update_then_read
program p
  real :: a(8)
  !$acc data create(a)
  !$acc kernels async(1)
  a = 1
  !$acc end kernels
  !$acc update self(a) async(1)
  !$acc wait(2) ! fault
  !$acc wait(1) ! mend
  print *, a ! expect: missing-wait
  !$acc end data
end
! --- two_queues
program p
  real :: a(8), b(8)
  !$acc data create(a) copyout(b)
  !$acc kernels async(1)
  a = 1
  !$acc end kernels
  !$acc wait(1) async(2) ! mend
  !$acc kernels async(2) ! expect: missing-wait
  b = a
  !$acc end kernels
  !$acc wait
  !$acc end data
end
! --- end_of_the_region
program p
  real :: a(8)
  integer :: i
  !$acc data copyout(a)
  !$acc parallel loop async
  do i = 1, 8
    a(i) = i
  end do
  !$acc wait ! mend
  !$acc end data ! expect: missing-wait
end
! --- reduction
program p
  integer :: i, total
  total = 0
  !$acc parallel loop reduction(+:total) async(3)
  do i = 1, 8
    total = total + i
  end do
  !$acc wait(3) ! mend
  print *, total ! expect: missing-wait
end
! --- buffer_refilled_too_soon
program p
  use openacc
  real :: a(8)
  a = 1
  call acc_copyin_async(a, 1)
  call acc_wait(1) ! mend
  a = 2 ! expect: missing-wait
  call acc_delete_async(a, 1)
  call acc_wait_all()
end
! --- pipeline
program p
  real :: a(8, 50)
  integer :: c, i
  a = 1
  !$acc data create(a)
  do c = 1, 50
    !$acc update device(a(:, c)) async(c)
    !$acc parallel loop async(c)
    do i = 1, 8
      a(i, c) = a(i, c) + 1
    end do
    !$acc update self(a(:, c)) async(c)
  end do
  do c = 1, 50
    !$acc wait(c) ! mend
    print *, a(:, c) ! expect: missing-wait
  end do
  !$acc end data
end
! --- the_first_default_queue_again
program p
  use openacc
  real :: a(8)
  !$acc data copyout(a)
  !$acc kernels async
  a = 1
  !$acc end kernels
  call acc_set_default_async(1)
  call acc_set_default_async(acc_async_default) ! mend
  !$acc wait(acc_async_noval)
  !$acc end data ! expect: missing-wait
end
! --- conditional_default_queue
program p
  real :: a(8)
  logical :: second = .false.
  second = .true. ! fault
  !$acc data copyout(a)
  !$acc set default_async(1)
  !$acc set default_async(2) if(second)
  !$acc kernels async
  a = 1
  !$acc end kernels
  !$acc wait(1)
  !$acc end data ! expect: missing-wait
end
! --- wait_for_any_device_type
program p
  real :: a(8)
  !$acc data create(a)
  !$acc kernels async(1)
  a = 1
  !$acc end kernels
  !$acc update self(a) device_type(*) wait(1)
  !$acc end data
end
! --- clauses_for_the_device_type_apply
program p
  real :: a(8)
  integer :: i
  !$acc parallel loop copyout(a) device_type(multicore) async(1)
  do i = 1, 8
    a(i) = i
  end do
  !$acc wait(1) ! mend
  print *, a ! expect: missing-wait
end
! --- a_write_overtakes_a_queued_read
program p
  real :: a(8), b(8)
  a = 0
  !$acc data copyin(a) copyout(b)
  !$acc kernels async(1)
  b = a
  !$acc end kernels
  !$acc wait(1) async(2) ! mend
  !$acc update device(a) async(2) ! expect: missing-wait
  !$acc wait
  !$acc end data
end
! --- a_download_overtakes_an_upload
program p
  real :: a(8), b(8)
  a = 1
  !$acc kernels copyin(a) copyout(b) async(1)
  b = a
  !$acc end kernels
  !$acc wait ! mend
  !$acc kernels copyout(a)
  a = 2
  !$acc end kernels ! expect: missing-wait
  !$acc wait
  print *, a, b
end
