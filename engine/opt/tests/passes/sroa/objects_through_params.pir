// passes: sroa
// not: new
// not: alloc
// not: load
version 1 lowered

class Cell { value: i64 }

// The last trip's object is read after this trip's is made, and none is ever written.
func @immutable(%n: i64) -> i64 {
entry:
  %first: Cell = new 0
  jump loop(%first, 1)
loop(%previous: Cell, %i: i64):
  %current: Cell = new %i
  %p: &i64 = addr %previous, value
  %old: i64 = load %p
  %next: i64 = add %i, 1
  %more: bool = slt %i, %n
  branch %more, loop(%current, %next), done
done:
  return %old
}

func @handed_over(%left: bool) -> i64 {
entry:
  %a: Cell = new 1
  %b: Cell = alloc
  %q: &i64 = addr %b, value
  store %q, 2
  branch %left, chosen(%a), chosen(%b)
chosen(%cell: Cell):
  %p: &i64 = addr %cell, value
  %old: i64 = load %p
  %tens: i64 = mul %old, 10
  store %p, %tens
  %seen: i64 = load %p
  return %seen
}

run @immutable(4) => 3
run @handed_over(true) => 10
run @handed_over(false) => 20
