// The object from the last trip is read after this trip has made its own.

class Cell { value: i64 }

noinline func @show(%cell: Cell) {
entry:
  %p: &i64 = addr %cell, value
  %value: i64 = load %p
  emit %value
  return
}

func @main(%trips: i64) {
entry:
  %first: Cell = new 0
  jump loop(%first, 1)
loop(%previous: Cell, %i: i64):
  %current: Cell = new %i
  call @show(%previous)
  %next: i64 = add %i, 1
  %more: bool = sle %next, %trips
  branch %more, loop(%current, %next), done
done:
  return
}

run @main(3) => () emits [0, 1, 2]
