// Only an array's one element keeps the box alive.

class Box { value: i64 }

func @main(%x: i64) -> i64 {
entry:
  %box: Box = new %x
  %boxes: array<Box> = array 1, %box
  %other: Box = new 0
  %p: &Box = index %boxes, 0
  %found: Box = load %p
  %q: &i64 = addr %found, value
  %value: i64 = load %q
  return %value
}

run @main(5) => 5
