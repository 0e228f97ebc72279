// passes: thread-jumps

// check: func @counted
// check: slt
// not: slt
func @counted() -> i64 {
entry:
  jump loop(0)
loop(%i: i64):
  %next: i64 = add %i, 1
  %more: bool = slt %next, 4
  branch %more, loop(%next), done
done:
  return %next
}

coro @scope() yields () {
entry:
  yield (), done, done
done:
  return
}

// check: func @opens_a_scope
// check: token
// check: branch %flag
func @opens_a_scope(%c: bool) -> i64 {
entry:
  branch %c, join(true), join(false)
join(%flag: bool):
  %t: token, %nothing: () = begin @scope()
  branch %flag, yes, no
yes:
  end %t
  return 1
no:
  abort %t
  return 0
}

// check: func @endless
func @endless() {
entry:
  jump loop(true)
loop(%flag: bool):
  branch %flag, loop(false), loop(true)
}

run @counted() => 4
run @opens_a_scope(true) => 1
run @endless() => limit
