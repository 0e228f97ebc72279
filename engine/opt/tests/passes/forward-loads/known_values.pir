// passes: forward-loads
// A store of a whole struct, an allocation and an earlier load all answer, past stores to other
// fields, types and elements.

struct Point { x: i64, y: i64 }
class Shape { origin: Point, area: i64 }

// check: func @fields
// not: load
// check: = extract %point, y
// not: load
// check: return
func @fields(%shape: Shape, %point: Point, %flag: &bool, %items: array<i64>) -> i64 {
entry:
  %origin: &Point = addr %shape, origin
  store %origin, %point
  %area: &i64 = addr %shape, area
  store %area, 1
  store %flag, true
  %item: &i64 = index %items, 0
  store %item, 2
  %y: &i64 = addr %origin, y
  %seen: i64 = load %y
  return %seen
}

// check: func @unchanged
// check: load
// not: store
// check: return
func @unchanged(%p: &i64) {
entry:
  %old: i64 = load %p
  store %p, %old
  return
}

global @flag: bool = false

// check: func @main
// not: load
// check: emit 7
func @main() -> i64 {
entry:
  %point: Point = make 3, 4
  %shape: Shape = new %point, 0
  %flag: &bool = global @flag
  %items: array<i64> = array 1, 0
  %private: array<i64> = array 2, 7
  %first: &i64 = index %private, 0
  %second: &i64 = index %private, 1
  store %first, 8
  %result: i64 = call @fields(%shape, %point, %flag, %items)
  %kept: i64 = load %second
  emit %kept
  return %result
}

run @main() => 4 emits [7]
