// passes: inline-coroutines
// A stack of generators is restarted in a loop and resumed from two places. The outer one is sent
// values, and is dropped with a scope open.

noinline coro @scope() yields () {
entry:
  yield (), done, done
done:
  emit -1
  return
}

gen @range(%n: i64) yields i64 {
  slot $seen: bool
entry:
  %stale: bool = isset $seen
  emit %stale
  set $seen, true
  jump head(0)
head(%i: i64):
  %more: bool = slt %i, %n
  %next: i64 = add %i, 1
  branch %more, give, done
give:
  yield %i, head(%next)
done:
  return
}

gen @offset(%source: gen<i64, ()>) yields i64 receives i64 {
entry:
  %t: token, %nothing: () = begin @scope()
  jump pull(0)
pull(%by: i64):
  resume %source, (), got(_), done
got(%item: i64):
  %sum: i64 = add %item, %by
  yield %sum, pull(_)
done:
  end %t
  return
}

// check: func @main
// not: start
// not: resume
// not: slot
func @main(%n: i64) {
entry:
  jump restart(true)
restart(%again: bool):
  %numbers: gen<i64, ()> = start @range(%n)
  %shifted: gen<i64, i64> = start @offset(%numbers)
  resume %shifted, 10, first(_), first(-2)
first(%a: i64):
  emit %a
  resume %shifted, 20, second(_), second(-3)
second(%b: i64):
  emit %b
  branch %again, restart(false), done
done:
  return
}

run @main(5) => () emits [false, 0, 21, false, 0, 21]
run @main(0) => () emits [false, -1, -2, -3, false, -1, -2, -3]
