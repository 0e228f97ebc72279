// passes: dead-stores

global @pair: (i64, i64) = (0, 0)
global @other: i64 = 0

// One path overwrites the whole tuple, and the other traps.
// check: func @overwritten
// not: store %first
// check: store %whole
func @overwritten(%fine: bool) -> (i64, i64) {
entry:
  %whole: &(i64, i64) = global @pair
  %first: &i64 = addr %whole, 0
  store %first, 1
  %other: &i64 = global @other
  %unrelated: i64 = load %other
  branch %fine, rest, fail
rest:
  %both: (i64, i64) = make 2, %unrelated
  store %whole, %both
  %seen: (i64, i64) = load %whole
  return %seen
fail:
  trap failed
}

// check: func @private
// check: store %p, 1
// not: store
func @private(%i: i64) -> i64 {
entry:
  %unread: array<i64> = array 2, 0
  %items: array<i64> = array 2, 0
  %p: &i64 = index %items, %i
  store %p, 1
  %seen: i64 = load %p
  %q: &i64 = index %unread, %i
  store %q, 3
  store %p, 2
  return %seen
}

run @overwritten(false) => trap failed
run @overwritten(true) => (2, 0)
run @private(1) => 1
