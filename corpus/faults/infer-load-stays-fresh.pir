// The holder is fresh, but the cell that is loaded from it is the caller's.

class Cell { value: i64 }

noinline func @write_through(%cell: Cell, %i: i64) {
entry:
  %holder: array<Cell> = array 2, %cell
  %slot: &Cell = index %holder, %i
  %loaded: Cell = load %slot
  %at: &i64 = addr %loaded, value
  store %at, 2
  return
}

func @main(%i: i64) -> i64 {
entry:
  %cell: Cell = new 1
  call @write_through(%cell, %i)
  %at: &i64 = addr %cell, value
  %value: i64 = load %at
  return %value
}

run @main(0) => 2
