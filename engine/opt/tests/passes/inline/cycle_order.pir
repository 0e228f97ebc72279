// level: O2
// The one call that a cycle must keep is that of its `noinline` member, wherever that is declared.

// check: func @first
// not: call @second
// check: call @rare(
func @first(%n: i64) {
entry:
  %half: i64 = lshr %n, 1
  call @second(%half)
  return
}

// check: func @rare
// not: call @first
// not: call @second
// check: call @rare(
noinline func @rare(%n: i64) {
entry:
  emit %n
  call @first(%n)
  return
}

// check: func @second
func @second(%n: i64) {
entry:
  %more: bool = ne %n, 0
  branch %more, again, done
again:
  call @rare(%n)
  jump done
done:
  return
}

run @first(9) => () emits [4, 2, 1]
