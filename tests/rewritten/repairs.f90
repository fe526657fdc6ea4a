! What flang's own IR gets wrong, in the host branch of an `if` clause and in the device's.
module tables
  integer :: declared(2) = [3, 4]
  !$acc declare copyin(declared)
end module

program repairs
  use tables
  implicit none
  call run(.false.)
  call run(.true.)
  if (sum(declared) /= 7) error stop 7
  print '(a)', 'ok'
contains
  subroutine run(gpu)
    logical, intent(in) :: gpu
    integer :: shifted(-2:1)
    call forced_collapse(gpu)
    call private_pointer(gpu)
    call optional_scalar(gpu)
    call optional_scalar(gpu, 5)
    shifted = [1, 2, 3, 4]
    call lower_bounds(gpu, shifted)
    call branching_loop(gpu)
    call named_constant(gpu)
  end subroutine

  subroutine forced_collapse(gpu)
    logical, intent(in) :: gpu
    integer :: i, j, weight, grid(3, 5)
    grid = 0
    !$acc parallel loop collapse(force:2) private(weight) if(gpu)
    do j = 1, 5
      weight = j
      do i = 1, 3
        grid(i, j) = grid(i, j) + weight
      end do
    end do
    if (sum(grid) /= 45) error stop 1
  end subroutine

  subroutine private_pointer(gpu)
    logical, intent(in) :: gpu
    integer, target :: grid(2, 6)
    integer, pointer :: column(:)
    integer :: j
    column => grid(:, 6)
    !$acc parallel loop private(column) if(gpu)
    do j = 1, 6
      column => grid(:, j)
      column = j
    end do
    if (sum(grid) /= 42 .or. .not. associated(column, grid(:, 6))) error stop 2
  end subroutine

  subroutine optional_scalar(gpu, extra)
    logical, intent(in) :: gpu
    integer, intent(in), optional :: extra
    integer :: i, values(4)
    !$acc parallel loop if(gpu)
    do i = 1, 4
      values(i) = 2
      if (present(extra)) values(i) = extra
    end do
    if (sum(values) /= merge(20, 8, present(extra))) error stop 3
  end subroutine

  subroutine lower_bounds(gpu, table)
    logical, intent(in) :: gpu
    integer, intent(in) :: table(-2:)
    integer, allocatable :: scratch(:)
    integer :: i, picked(4)
    allocate (scratch(7:8))
    scratch = [10, 20]
    !$acc parallel loop firstprivate(table, scratch) if(gpu)
    do i = 1, 4
      picked(i) = table(i - 3) + scratch(8) + lbound(scratch, 1)
    end do
    if (any(picked /= [28, 29, 30, 31])) error stop 4
  end subroutine

  subroutine branching_loop(gpu)
    logical, intent(in) :: gpu
    integer :: i, left, halvings(8)
    !$acc parallel loop private(left) if(gpu)
    do i = 1, 8
      left = i
      halvings(i) = 0
      do while (left > 1)
        left = left / 2
        halvings(i) = halvings(i) + 1
      end do
    end do
    if (sum(halvings) /= 13) error stop 5
  end subroutine

  subroutine named_constant(gpu)
    logical, intent(in) :: gpu
    real, parameter :: depths(3) = [-4.0, -2.0, -9.0]
    real :: top
    integer :: i
    top = -huge(top)
    !$acc parallel loop reduction(max:top) if(gpu)
    do i = 1, 3
      top = max(top, depths(i))
    end do
    if (top /= -2.0) error stop 6
  end subroutine
end program
