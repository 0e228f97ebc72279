// passes: stack-allocate
// not: .stack

enum Option<T> { none, some(T) }
class Cell { value: i64 }

global @kept: Option<Cell> = none

func @read(%cell: Cell) -> i64 {
entry:
  %p: &i64 = addr %cell, value
  %value: i64 = load %p
  return %value
}

func @stored_in_a_variant() {
entry:
  %cell: Cell = new 1
  %some: Option<Cell> = variant some(%cell)
  %p: &Option<Cell> = global @kept
  store %p, %some
  return
}

func @held_by_a_heap_closure() -> fn() -> i64 {
entry:
  %cell: Cell = new 1
  %f: fn() -> i64 = closure @read(%cell)
  return %f
}

func @identity<T>(%value: T) -> T {
entry:
  return %value
}

func @returned_by_a_generic_callee() -> Cell {
entry:
  %cell: Cell = new 1
  %same: Cell = call @identity<Cell>(%cell)
  return %same
}

coro @address_yielded() yields &i64 {
entry:
  %cell: Cell = new 1
  %p: &i64 = addr %cell, value
  yield %p, done, done
done:
  return
}

gen @used_after_a_yield() yields () {
entry:
  %cell: Cell = new 1
  yield (), later(%cell)
later(%same: Cell):
  call @read(%same)
  return
}

func @kept_in_a_slot_over_a_trip(%again: bool) {
  slot $last: Cell
entry:
  jump loop(%again, 1)
loop(%more: bool, %i: i64):
  %cell: Cell = new %i
  branch %more, keep, done
keep:
  set $last, %cell
  jump loop(false, 2)
done:
  %last: Cell = get $last
  %value: i64 = call @read(%last)
  emit %value
  return
}

run @kept_in_a_slot_over_a_trip(true) => () emits [1]
