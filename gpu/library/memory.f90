! Untyped memory, by its address.
module memory
  use, intrinsic :: iso_c_binding
  use ending
  implicit none
  private
  public :: pointer_to, address_in, try_allocate, allocate_bytes, release, grow, load, store, real_at, bits_of, copy_bytes

  interface
    pure type(c_ptr) function pointer_to(address) bind(c, name='accolade_pointer_to')
      import
      integer(8), value :: address
    end function
    type(c_ptr) function try_allocate(bytes) bind(c, name='accolade_try_allocate')
      import
      integer(8), value :: bytes
    end function
    subroutine free_block(block) bind(c, name='free')
      import
      type(c_ptr), value :: block
    end subroutine
  end interface

contains

  integer(8) function address_in(pointer)
    type(c_ptr), intent(in) :: pointer
    integer(1), pointer :: byte
    call c_f_pointer(pointer, byte)
    address_in = loc(byte)
  end function

  ! Stands for `malloc` in compiled code, which never looks at the result.
  type(c_ptr) function checked_allocate(bytes) bind(c, name='accolade_allocate')
    integer(8), value :: bytes
    checked_allocate = try_allocate(max(bytes, 1_8))
    if (address_in(checked_allocate) == 0) then
      call fail("the GPU's heap has no room for an array that a kernel makes; raise ACCOLADE_HEAP_SIZE", line=0)
    end if
  end function

  integer(8) function allocate_bytes(bytes)
    integer(8), value :: bytes
    allocate_bytes = address_in(checked_allocate(bytes))
  end function

  subroutine release(address)
    integer(8), value :: address
    if (address /= 0) call free_block(pointer_to(address))
  end subroutine

  ! Makes a block of `capacity` bytes hold at least `needed`, and keeps the first `used`.
  subroutine grow(address, capacity, used, needed)
    integer(8), intent(inout) :: address, capacity
    integer(8), value :: used, needed
    integer(8) :: larger
    if (address /= 0 .and. needed <= capacity) return
    capacity = max(needed, 2 * capacity, 128_8)
    larger = allocate_bytes(capacity)
    call copy_bytes(larger, address, used)
    call release(address)
    address = larger
  end subroutine

  ! The integer of 1, 2, 4 or 8 bytes at an address.
  integer(8) function load(address, bytes)
    integer(8), value :: address, bytes
    integer(1), pointer :: byte
    integer(2), pointer :: half
    integer(4), pointer :: word
    integer(8), pointer :: long
    select case (bytes)
    case (1)
      call c_f_pointer(pointer_to(address), byte)
      load = byte
    case (2)
      call c_f_pointer(pointer_to(address), half)
      load = half
    case (4)
      call c_f_pointer(pointer_to(address), word)
      load = word
    case default
      call c_f_pointer(pointer_to(address), long)
      load = long
    end select
  end function

  subroutine store(address, bytes, value)
    integer(8), value :: address, bytes, value
    integer(1), pointer :: byte
    integer(2), pointer :: half
    integer(4), pointer :: word
    integer(8), pointer :: long
    select case (bytes)
    case (1)
      call c_f_pointer(pointer_to(address), byte)
      byte = int(value, 1)
    case (2)
      call c_f_pointer(pointer_to(address), half)
      half = int(value, 2)
    case (4)
      call c_f_pointer(pointer_to(address), word)
      word = int(value, 4)
    case default
      call c_f_pointer(pointer_to(address), long)
      long = value
    end select
  end subroutine

  ! The real of 4 or 8 bytes at an address.
  real(8) function real_at(address, bytes)
    integer(8), value :: address, bytes
    real(4), pointer :: single
    real(8), pointer :: double
    if (bytes == 4) then
      call c_f_pointer(pointer_to(address), single)
      real_at = single
    else
      call c_f_pointer(pointer_to(address), double)
      real_at = double
    end if
  end function

  ! The bits of `x` as a real of 4 or 8 bytes. `transfer` would call this library.
  integer(8) function bits_of(x, bytes)
    real(8), value :: x
    integer(8), value :: bytes
    real(4) :: single
    real(8) :: double
    integer(4) :: word
    integer(8) :: long
    equivalence (single, word), (double, long)
    single = real(x, 4)
    double = x
    bits_of = merge(int(word, 8), long, bytes == 4)
  end function

  ! Copies between blocks that do not overlap, in the widest pieces that are aligned in both.
  subroutine copy_bytes(to, from, bytes)
    integer(8), value :: to, from, bytes
    integer(8) :: width, done
    width = shiftl(1_8, trailz(ior(ior(to, from), ior(bytes, 8_8))))
    done = 0
    do while (done < bytes)
      call store(to + done, width, load(from + done, width))
      done = done + width
    end do
  end subroutine
end module
