// passes: licm
version 1 lowered

class Cell { value: i64 }

// check: func @after_an_effect
// check: loop(%
// check: emit
// nextln: sdiv
// nextln: new
// check: load
func @after_an_effect(%x: i64) -> i64 {
entry:
  %cell: Cell = new 0
  %p: &i64 = addr %cell, value
  jump loop(true)
loop(%first: bool):
  emit %first
  %quotient: i64 = sdiv 10, %x
  %fresh: Cell = new 0
  %old: i64 = load %p
  %new: i64 = add %old, %quotient
  store %p, %new
  branch %first, loop(false), done
done:
  return %new
}

// Neither is safe unless the branch above it is taken.
// check: func @guarded
// check: read:
// nextln: len
// nextln: index.unchecked
func @guarded(%present: bool) {
entry:
  %real: array<i64> = array 1, 5
  %a: array<i64> = select %present, %real, undef(array<i64>)
  jump loop(true)
loop(%first: bool):
  branch %present, read, step
read:
  %length: i64 = len %a
  %p: &i64 = index.unchecked %a, 0
  emit %length
  jump step
step:
  branch %first, loop(false), done
done:
  return
}

run @after_an_effect(5) => 4 emits [true, false]
run @after_an_effect(0) => trap divide_by_zero emits [true]
run @guarded(false) => () emits []
run @guarded(true) => () emits [1, 1]
