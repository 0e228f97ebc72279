// passes: sroa

enum Option { none, some(i64) }
class Cell { value: i64 }

// check: func @two_names
// check: new 1
func @two_names() -> i64 {
entry:
  %a: Cell = new 1
  jump both(%a, %a)
both(%x: Cell, %y: Cell):
  %p: &i64 = addr %x, value
  store %p, 2
  %q: &i64 = addr %y, value
  %seen: i64 = load %q
  return %seen
}

// check: func @address_outlives_handover
// check: new 1
func @address_outlives_handover() -> i64 {
entry:
  %a: Cell = new 1
  %q: &i64 = addr %a, value
  jump next(%a)
next(%x: Cell):
  %p: &i64 = addr %x, value
  store %p, 2
  %seen: i64 = load %q
  return %seen
}

// check: func @compared
// check: same
func @compared(%left: bool) -> bool {
entry:
  %a: Cell = new 1
  %b: Cell = new 1
  branch %left, next(%a), next(%b)
next(%x: Cell):
  %one: bool = same %x, %a
  return %one
}

// check: func @stranger
// check: new 1
func @stranger(%given: Cell, %own: bool) -> i64 {
entry:
  %a: Cell = new 1
  branch %own, next(%a), next(%given)
next(%x: Cell):
  %p: &i64 = addr %x, value
  %seen: i64 = load %p
  return %seen
}

// check: func @unknown_variant
// check: match
func @unknown_variant(%given: Option, %own: bool) -> i64 {
entry:
  %none: Option = variant none
  branch %own, test(%none), test(%given)
test(%option: Option):
  match %option, none: done(0), some: done(_)
done(%result: i64):
  return %result
}

run @two_names() => 2
run @address_outlives_handover() => 2
run @compared(true) => true
run @unknown_variant(some(3), false) => 3
