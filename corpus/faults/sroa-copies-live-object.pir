// A store through a block parameter must show through the object's first name.

class Cell { value: i64 }

func @main(%left: bool) -> i64 {
entry:
  %a: Cell = new 1
  %b: Cell = new 2
  branch %left, chosen(%a), chosen(%b)
chosen(%cell: Cell):
  %p: &i64 = addr %cell, value
  store %p, 9
  %q: &i64 = addr %a, value
  %seen: i64 = load %q
  return %seen
}

run @main(true) => 9
run @main(false) => 1
