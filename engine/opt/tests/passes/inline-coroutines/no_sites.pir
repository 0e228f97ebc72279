// passes: inline-coroutines
// A coroutine that never yields, and a scope that is never closed.
// not: begin

coro @never() yields i64 {
entry:
  trap never
}

coro @one() yields i64 {
entry:
  yield 1, done, done
done:
  return
}

func @main(%yielding: bool) {
entry:
  branch %yielding, open, stuck
stuck:
  %s: token, %none: i64 = begin @never()
  emit %none
  end %s
  return
open:
  %t: token, %one: i64 = begin @one()
  emit %one
  trap open
}

run @main(false) => trap never emits []
run @main(true) => trap open emits [1]
