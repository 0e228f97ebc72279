// passes: hoist-allocations
// The allocation post-dominates its part, across a diamond and within one trip of a loop.

class Box { pair: (i64, i64), sign: i64 }

// check: loop(%i: i64):
// nextln: %box: Box = alloc
// not: make
func @main(%n: i64) {
entry:
  jump loop(0)
loop(%i: i64):
  %pair: (i64, i64) = make %i, %n
  %first: bool = eq %i, 0
  branch %first, join(0), later
later:
  jump join(1)
join(%sign: i64):
  %box: Box = new %pair, %sign
  %p: &(i64, i64) = addr %box, pair
  %seen: (i64, i64) = load %p
  emit %seen
  %next: i64 = add %i, 1
  %more: bool = slt %next, %n
  branch %more, loop(%next), done
done:
  return
}

run @main(2) => () emits [(0, 2), (1, 2)]
