// passes: dce
// An unused call goes if the callee only fills in its own objects, and stays if it may trap, write
// where its caller can see, or never end.

class Cell { value: i64 }

func @build(%x: i64) -> Cell {
entry:
  %cell: Cell = new 0
  %at: &i64 = addr %cell, value
  store %at, %x
  return %cell
}

func @write(%cell: Cell) {
entry:
  %at: &i64 = addr %cell, value
  store %at, 1
  return
}

func @invert(%x: i64) -> i64 {
entry:
  %inverse: i64 = sdiv 1, %x
  return %inverse
}

func @until_zero(%n: i64) {
entry:
  %more: bool = ne %n, 0
  branch %more, again, done
again:
  %less: i64 = sub %n, 2
  call @until_zero(%less)
  jump done
done:
  return
}

// check: func @main
// not: call @build
// check: call @write(
// nextln: call @invert(
// nextln: call @until_zero(
func @main(%x: i64) {
entry:
  call @build(%x)
  %cell: Cell = new 0
  call @write(%cell)
  call @invert(%x)
  call @until_zero(%x)
  return
}

run @main(2) => ()
run @main(0) => trap divide_by_zero
run @main(1) => limit
