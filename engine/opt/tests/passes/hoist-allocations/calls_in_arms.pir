// passes: sroa hoist-allocations
// Each arm builds the part from a call of its own, so the object comes before the branch.

class Box { pair: (i64, i64) }

func @next(%x: i64) -> i64 {
entry:
  emit %x
  return %x
}

// check: func @build
// nextln: entry:
// nextln: %box: Box = alloc
// nextln: branch
func @build(%left: bool) -> Box {
entry:
  branch %left, first, second
first:
  %a: i64 = call @next(1)
  %one: (i64, i64) = make %a, 0
  jump join(%one)
second:
  %b: i64 = call @next(2)
  %other: (i64, i64) = make 0, %b
  jump join(%other)
join(%pair: (i64, i64)):
  %box: Box = new %pair
  return %box
}

func @main(%left: bool) -> (i64, i64) {
entry:
  %box: Box = call @build(%left)
  %p: &(i64, i64) = addr %box, pair
  %seen: (i64, i64) = load %p
  return %seen
}

run @main(true) => (1, 0) emits [1]
run @main(false) => (0, 2) emits [2]
