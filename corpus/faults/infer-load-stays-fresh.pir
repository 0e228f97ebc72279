// The holder is fresh, but the cell that is loaded from it is the caller's.
config passes dce

class Cell { value: i64 }
class Holder { cell: Cell }

func @write_through(%cell: Cell) {
entry:
  %holder: Holder = new %cell
  %held: &Cell = addr %holder, cell
  %loaded: Cell = load %held
  %at: &i64 = addr %loaded, value
  store %at, 2
  return
}

func @main() -> i64 {
entry:
  %cell: Cell = new 1
  call @write_through(%cell)
  %at: &i64 = addr %cell, value
  %value: i64 = load %at
  return %value
}

run @main() => 2
