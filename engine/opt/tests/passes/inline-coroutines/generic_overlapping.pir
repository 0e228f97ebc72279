// passes: inline-coroutines simplify-cfg
// Scopes that overlap in a loop are inlined while generic, and yield the address itself.

coro @modify<T>(%items: array<T>, %i: i64) yields &T {
entry:
  %p: &T = index %items, %i
  yield %p, done, done
done:
  emit %i
  return
}

// check: func @swap<T>
// not: begin
// check: = index %items, 0
// check: = index %items, 1
// not: end
// check: func @main
func @swap<T>(%items: array<T>, %again: bool) {
entry:
  jump loop(%again)
loop(%more: bool):
  %a: token, %here: &T = begin @modify<T>(%items, 0)
  %b: token, %there: &T = begin @modify<T>(%items, 1)
  %x: T = load %here
  %y: T = load %there
  store %here, %y
  end %a
  store %there, %x
  end %b
  branch %more, loop(false), done
done:
  return
}

func @main(%again: bool) -> i64 {
entry:
  %items: array<i64> = array 2, 0
  %p: &i64 = index %items, 0
  store %p, 7
  call @swap<i64>(%items, %again)
  %seen: i64 = load %p
  return %seen
}

run @main(false) => 0 emits [0, 1]
run @main(true) => 7 emits [0, 1, 0, 1]
