// passes: sroa
// An object within an object, with a struct that is written by field and read whole.

struct Point { x: i64, y: i64 }
class Inner { at: Point }
class Outer { inner: Inner, unused: i64 }

// not: new
// not: load
// check: emit false
// not: load
func @main(%moved: bool) -> Point {
entry:
  %origin: Point = make 1, 2
  %inner: Inner = new %origin
  %other: Inner = new %origin
  %outer: Outer = new %inner, 0
  %held: &Inner = addr %outer, inner
  %again: Inner = load %held
  %at: &Point = addr %again, at
  %one: bool = same %again, %other
  emit %one
  branch %moved, move, done
move:
  %y: &i64 = addr %at, y
  store %y, 5
  jump done
done:
  %seen: Point = load %at
  return %seen
}

run @main(true) => (1, 5) emits [false]
run @main(false) => (1, 2) emits [false]
