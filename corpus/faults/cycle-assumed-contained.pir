// The object that `@forward` is given escapes in `@keep`, which is looked at after it.

enum Option<T> { none, some(T) }
class Cell { value: i64 }

global @kept: Option<Cell> = none

noinline func @forward(%cell: Cell, %again: bool) {
entry:
  call @keep(%cell, %again)
  return
}

noinline func @keep(%cell: Cell, %again: bool) {
entry:
  branch %again, again, store
again:
  call @forward(%cell, false)
  return
store:
  %wrapped: Option<Cell> = variant some(%cell)
  %at: &Option<Cell> = global @kept
  store %at, %wrapped
  return
}

func @main(%x: i64, %again: bool) {
entry:
  %cell: Cell = new %x
  call @forward(%cell, %again)
  return
}

run @main(7, false) => ()
