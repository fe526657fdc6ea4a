// RUN: --acc-schedule-loops
// Only the first loop may be shared.
!plain = !fir.type<plain{value:i32}>
!link = !fir.type<link{to:!fir.box<!fir.ptr<i32>>}>
!plains = !fir.ref<!fir.array<9x!plain>>
!links = !fir.ref<!fir.array<9x!link>>

func.func private @change(!fir.ref<!plain>)
func.func private @follow(!fir.ref<!link>)

func.func @f(%shape: !fir.shape<1>, %one: i32, %n: i32) {
  %first = fir.alloca !fir.array<9x!plain>
  %second = fir.alloca !fir.array<9x!link>
  %plains:2 = hlfir.declare %first(%shape) {uniq_name = "_QFEplains"} : (!plains, !fir.shape<1>) -> (!plains, !plains)
  %links:2 = hlfir.declare %second(%shape) {uniq_name = "_QFElinks"} : (!links, !fir.shape<1>) -> (!links, !links)
  acc.kernels {
    // Each call changes its own element.
    acc.loop control(%i : i32) = (%one : i32) to (%n : i32) step (%one : i32) {
      %element = hlfir.designate %plains#0 (%i) : (!plains, i32) -> !fir.ref<!plain>
      fir.call @change(%element) proc_attrs<pure> : (!fir.ref<!plain>) -> ()
      acc.yield
    } attributes {auto_ = [#acc.device_type<none>]}
    // Two elements may point to one target.
    acc.loop control(%i : i32) = (%one : i32) to (%n : i32) step (%one : i32) {
      %element = hlfir.designate %links#0 (%i) : (!links, i32) -> !fir.ref<!link>
      fir.call @follow(%element) proc_attrs<pure> : (!fir.ref<!link>) -> ()
      acc.yield
    } attributes {auto_ = [#acc.device_type<none>]}
    acc.terminator
  }
  return
}

!int = !fir.ref<i32>
!ints = !fir.ref<!fir.array<9xi32>>
func.func private @push(!ints)

func.func @numbers(%shape: !fir.shape<1>, %one: i32, %n: i32) {
  %memory = fir.alloca !fir.array<9xi32>
  %a:2 = hlfir.declare %memory(%shape) {uniq_name = "_QFEa"} : (!ints, !fir.shape<1>) -> (!ints, !ints)
  acc.kernels {
    // An element stands for the rest of its array.
    acc.loop control(%i : i32) = (%one : i32) to (%n : i32) step (%one : i32) {
      %element = hlfir.designate %a#0 (%i) : (!ints, i32) -> !int
      %rest = fir.convert %element : (!int) -> !ints
      fir.call @push(%rest) proc_attrs<pure> : (!ints) -> ()
      acc.yield
    } attributes {auto_ = [#acc.device_type<none>]}
    // An `associate` name makes each subscript one.
    acc.loop control(%i : i32) = (%one : i32) to (%n : i32) step (%one : i32) {
      %slot = fir.alloca i32
      %value = arith.subi %one, %i : i32
      fir.store %value to %slot : !int
      %name:2 = hlfir.declare %slot {uniq_name = "_QFEback"} : (!int) -> (!int, !int)
      %back = fir.load %name#0 : !int
      %subscript = arith.addi %i, %back : i32
      %element = hlfir.designate %a#0 (%subscript) : (!ints, i32) -> !int
      hlfir.assign %i to %element : i32, !int
      acc.yield
    } attributes {auto_ = [#acc.device_type<none>]}
    acc.terminator
  }
  return
}

!word = !fir.ref<!fir.char<1,4>>
!words = !fir.ref<!fir.array<9x!fir.char<1,4>>>
func.func private @change_text(!fir.boxchar<1>)

func.func @strings(%shape: !fir.shape<1>, %length: index, %one: i32, %n: i32, %choice: i1) {
  %memory = fir.alloca !fir.array<9x!fir.char<1,4>>
  %w:2 = hlfir.declare %memory(%shape) typeparams %length {uniq_name = "_QFEw"}
    : (!words, !fir.shape<1>, index) -> (!words, !words)
  acc.kernels {
    // A string with its length is a variable too.
    acc.loop control(%i : i32) = (%one : i32) to (%n : i32) step (%one : i32) {
      %first = hlfir.designate %w#0 (%one) typeparams %length : (!words, i32, index) -> !word
      %text = fir.emboxchar %first, %length : (!word, index) -> !fir.boxchar<1>
      fir.call @change_text(%text) proc_attrs<pure> : (!fir.boxchar<1>) -> ()
      acc.yield
    } attributes {auto_ = [#acc.device_type<none>]}
    // The result of `merge` is one of its arguments.
    acc.loop control(%i : i32) = (%one : i32) to (%n : i32) step (%one : i32) {
      %first = hlfir.designate %w#0 (%one) typeparams %length : (!words, i32, index) -> !word
      %own = hlfir.designate %w#0 (%i) typeparams %length : (!words, i32, index) -> !word
      %chosen = arith.select %choice, %first, %own : !word
      %result:2 = hlfir.declare %chosen typeparams %length {uniq_name = ".tmp"} : (!word, index) -> (!word, !word)
      hlfir.assign %result#0 to %own : !word, !word
      acc.yield
    } attributes {auto_ = [#acc.device_type<none>]}
    acc.terminator
  }
  return
}
