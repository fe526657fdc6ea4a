// RUN: --acc-loop-tiling=default-tile-size=16
func.func private @body(index, index)

// Gangs share out the tiles, and the vector lanes the elements; `*` takes the default size.
func.func @two_deep(%n: index, %size: i32, %gangs: i32, %lanes: i32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %any = arith.constant -1 : i32
  acc.loop gang({num=%gangs : i32}) worker vector(%lanes : i32) tile({%size : i32, %any : i32})
      control(%i : index, %j : index) = (%zero, %one : index, index) to (%n, %n : index, index) step (%one, %one : index, index) {
    func.call @body(%i, %j) : (index, index) -> ()
    acc.yield
  } attributes {inclusiveUpperbound = array<i1: false, true>, independent = [#acc.device_type<none>]}
  return
}

// Collapsed loops stay one loop. A step of unknown sign decides at run time which end of a tile comes first.
func.func @collapsed(%n: index, %step: index) {
  %zero = arith.constant 0 : index
  %down = arith.constant -2 : index
  %four = arith.constant 4 : index
  acc.loop worker tile({%four : index, %four : index})
      control(%i : index, %j : index) = (%n, %zero : index, index) to (%zero, %n : index, index) step (%down, %step : index, index) {
    func.call @body(%i, %j) : (index, index) -> ()
    cf.br ^next
  ^next:
    acc.yield
  } attributes {collapse = [2], collapseDeviceType = [#acc.device_type<none>], independent = [#acc.device_type<none>]}
  return
}
