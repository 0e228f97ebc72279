// A callee writes to an object that does not escape.

class Cell { value: i64 }

noinline func @fill(%cell: Cell, %value: i64) {
entry:
  %p: &i64 = addr %cell, value
  store %p, %value
  return
}

func @main(%value: i64) -> i64 {
entry:
  %cell: Cell = new 1
  call @fill(%cell, %value)
  %p: &i64 = addr %cell, value
  %seen: i64 = load %p
  return %seen
}

run @main(2) => 2
