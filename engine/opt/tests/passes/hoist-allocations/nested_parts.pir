// passes: hoist-allocations
// The object comes before the first call, and each result is stored as soon as it is known.

struct Range { start: i64, stop: i64 }
class Leaf { value: i64 }
class View { rows: (Range, Leaf), count: i64 }

func @next(%x: i64) -> i64 {
entry:
  emit %x
  return %x
}

// check: func @main
// nextln: entry:
// nextln: %view: View = alloc
// nextln: %a: i64 = call @next(1)
// not: make
// check: , %a
// nextln: %b: i64 = call @next(2)
// not: make
// check: return
func @main() -> Range {
entry:
  %a: i64 = call @next(1)
  %b: i64 = call @next(2)
  %stop: i64 = add %b, 1
  %range: Range = make %a, %stop
  %leaf: Leaf = new 5
  %rows: (Range, Leaf) = make %range, %leaf
  %view: View = new %rows, 3
  %p: &(Range, Leaf) = addr %view, rows
  %seen: (Range, Leaf) = load %p
  %result: Range = extract %seen, 0
  return %result
}

run @main() => (1, 3) emits [1, 2]
