// RUN: --fir-inline-default-init
!leaf = !fir.type<leaf{n : i32, skipped : f32}>
!tree = !fir.type<tree{name : !fir.char<1,2>, leaves : !fir.array<3x!leaf>, more : !fir.box<!fir.heap<!fir.array<?xf32>>>}>
func.func private @_FortranAInitialize(!fir.box<none>, !fir.ref<i8>, i32)
fir.global @seven(7 : i32) constant : i32
fir.global @hi constant : !fir.char<1,2>
fir.type_info @leaf : !leaf component_info {
  fir.dt_component "n" init @seven
}
fir.type_info @tree : !tree component_info {
  fir.dt_component "name" init @hi
}
fir.type_info @lost : !fir.type<lost{n : i32}> component_info {
  fir.dt_component "n" init @missing
}
fir.type_info @endless : !fir.type<endless{again : !fir.type<endless>}>

func.func @scalar(%tree: !fir.ref<!tree>, %file: !fir.ref<i8>, %line: i32) {
  %0 = fir.embox %tree : (!fir.ref<!tree>) -> !fir.box<!tree>
  %1 = fir.convert %0 : (!fir.box<!tree>) -> !fir.box<none>
  fir.call @_FortranAInitialize(%1, %file, %line) : (!fir.box<none>, !fir.ref<i8>, i32) -> ()
  return
}

func.func @matrix(%leaves: !fir.box<!fir.array<?x?x!leaf>>, %file: !fir.ref<i8>, %line: i32) {
  %0 = fir.convert %leaves : (!fir.box<!fir.array<?x?x!leaf>>) -> !fir.box<none>
  fir.call @_FortranAInitialize(%0, %file, %line) : (!fir.box<none>, !fir.ref<i8>, i32) -> ()
  return
}

// Polymorphic, of assumed rank, with no initial value in sight, holding itself, and with no type info: all calls stay.
func.func @left_alone(%a: !fir.class<!leaf>, %b: !fir.box<!fir.array<*:!leaf>>, %c: !fir.box<!fir.type<lost>>,
                      %d: !fir.box<!fir.type<endless>>, %e: !fir.box<!fir.type<unknown{n : i32}>>, %file: !fir.ref<i8>, %line: i32) {
  %0 = fir.convert %a : (!fir.class<!leaf>) -> !fir.box<none>
  fir.call @_FortranAInitialize(%0, %file, %line) : (!fir.box<none>, !fir.ref<i8>, i32) -> ()
  %1 = fir.convert %b : (!fir.box<!fir.array<*:!leaf>>) -> !fir.box<none>
  fir.call @_FortranAInitialize(%1, %file, %line) : (!fir.box<none>, !fir.ref<i8>, i32) -> ()
  %2 = fir.convert %c : (!fir.box<!fir.type<lost>>) -> !fir.box<none>
  fir.call @_FortranAInitialize(%2, %file, %line) : (!fir.box<none>, !fir.ref<i8>, i32) -> ()
  %3 = fir.convert %d : (!fir.box<!fir.type<endless>>) -> !fir.box<none>
  fir.call @_FortranAInitialize(%3, %file, %line) : (!fir.box<none>, !fir.ref<i8>, i32) -> ()
  %4 = fir.convert %e : (!fir.box<!fir.type<unknown>>) -> !fir.box<none>
  fir.call @_FortranAInitialize(%4, %file, %line) : (!fir.box<none>, !fir.ref<i8>, i32) -> ()
  return
}
