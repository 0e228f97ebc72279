// passes: inline-coroutines
// Two `yield`s, of which one holds a scope open, meet two `end`s and an `abort` that stand on both
// sides of the caller's own `yield`.

noinline coro @inner() yields () {
entry:
  yield (), resumed, aborted
resumed:
  emit 100
  return
aborted:
  emit 200
  return
}

coro @pick(%x: i64) yields i64 {
entry:
  %small: bool = slt %x, 10
  branch %small, plain, scoped
plain:
  %twice: i64 = mul %x, 2
  yield %twice, tell(%twice), tell(-1)
scoped:
  %t: token, %nothing: () = begin @inner()
  yield %x, close, drop
close:
  end %t
  jump tell(%x)
drop:
  abort %t
  return
tell(%told: i64):
  emit %told
  return
}

// check: coro @outer
// not: begin @pick
// check: frame,
// sameln: begin @inner
// not: begin @pick
// not: begin @outer
coro @outer(%x: i64, %early: bool) yields i64 {
entry:
  %t: token, %v: i64 = begin @pick(%x)
  branch %early, now, later
now:
  end %t
  yield %v, done, done
later:
  yield %v, resumed, aborted
resumed:
  end %t
  jump done
aborted:
  abort %t
  jump done
done:
  return
}

func @main(%x: i64, %early: bool, %keep: bool) {
entry:
  %t: token, %v: i64 = begin @outer(%x, %early)
  emit %v
  branch %keep, finish, drop
finish:
  end %t
  return
drop:
  abort %t
  return
}

run @main(1, true, true) => () emits [2, 2]
run @main(1, false, false) => () emits [2, -1]
run @main(11, true, false) => () emits [100, 11, 11]
run @main(11, false, true) => () emits [11, 100, 11]
run @main(11, false, false) => () emits [11, 200]
