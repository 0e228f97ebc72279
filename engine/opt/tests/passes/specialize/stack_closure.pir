// passes: specialize
// A closure on the stack is not bound: the instance would put what it captures on the heap.
version 1 lowered

class Cell { value: i64 }

func @read(%cell: Cell) -> i64 {
entry:
  %at: &i64 = addr %cell, value
  %value: i64 = load %at
  return %value
}

func @run(%f: fn() -> i64) -> i64 {
entry:
  %result: i64 = call %f()
  return %result
}

// check: func @main
// check: call @run(%f)
func @main() -> i64 {
entry:
  %cell: Cell = new.stack 7
  %f: fn() -> i64 = closure.stack @read(%cell)
  %result: i64 = call @run(%f)
  return %result
}

run @main() => 7
