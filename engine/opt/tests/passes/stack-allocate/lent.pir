// passes: stack-allocate
// What is only lent goes on the stack, and so does what a closure or frame there holds.

class Cell { value: i64 }

func @read(%cell: Cell) -> i64 {
entry:
  %p: &i64 = addr %cell, value
  %value: i64 = load %p
  return %value
}

coro @peek(%cell: Cell) yields i64 {
entry:
  %value: i64 = call @read(%cell)
  yield %value, done, done
done:
  return
}

gen @repeat(%cell: Cell) yields i64 {
entry:
  %value: i64 = call @read(%cell)
  yield %value, done
done:
  return
}

// check: new.stack
// nextln: closure.stack
// check: begin.stack
// check: start.stack
func @main(%again: bool) {
entry:
  jump loop(%again)
loop(%more: bool):
  %cell: Cell = new 4
  %f: fn() -> i64 = closure @read(%cell)
  %a: i64 = call %f()
  %t: token, %b: i64 = begin @peek(%cell)
  end %t
  %g: gen<i64, ()> = start @repeat(%cell)
  resume %g, (), got(_), done
got(%c: i64):
  %all: (i64, i64, i64) = make %a, %b, %c
  emit %all
  branch %more, loop(false), done
done:
  return
}

run @main(true) => () emits [(4, 4, 4), (4, 4, 4)]
