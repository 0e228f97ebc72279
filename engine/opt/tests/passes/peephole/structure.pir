// passes: peephole dce

struct Point { x: i64, y: i64 }
class Cell { value: i64 }

// check: func @fields
// not: extract
// check: make 5, %b
func @fields(%a: i64, %b: i64) -> (i64, i64) {
entry:
  %p: Point = make %a, %b
  %q: Point = insert %p, x, 5
  %x: i64 = extract %q, x
  %y: i64 = extract %q, y
  %both: (i64, i64) = make %x, %y
  return %both
}

// check: func @rebuilt
// nextln: entry:
// nextln: return %p
func @rebuilt(%p: Point) -> Point {
entry:
  %x: i64 = extract %p, x
  %y: i64 = extract %p, y
  %q: Point = make %x, %y
  %r: Point = insert %q, y, %y
  return %r
}

// A tuple with the fields of a struct is not that struct.
// check: func @retyped
// check: make
func @retyped(%p: Point) -> (i64, i64) {
entry:
  %x: i64 = extract %p, x
  %y: i64 = extract %p, y
  %q: (i64, i64) = make %x, %y
  return %q
}

// The array stays for its trap.
// check: func @length
// check: array %n
// nextln: return %n
func @length(%n: i64) -> i64 {
entry:
  %a: array<i8> = array %n, 0_i8
  %length: i64 = len %a
  return %length
}

// check: func @identity
// check: emit true
// nextln: emit false
// check: same %a, %hidden
func @identity() {
entry:
  %a: Cell = new 1
  %b: Cell = new 1
  %itself: bool = same %a, %a
  emit %itself
  %other: bool = same %a, %b
  emit %other
  %hidden: Cell = opaque %a
  %unknown: bool = same %a, %hidden
  emit %unknown
  return
}

run @fields(1, 2) => (5, 2)
run @rebuilt((1, 2)) => (1, 2)
run @retyped((1, 2)) => (1, 2)
run @length(3) => 3
run @length(-1) => trap bounds
run @identity() => () emits [true, false, true]
