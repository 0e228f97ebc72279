// `@forward` emits only through `@count`, which is looked at after it.

noinline func @forward(%n: i64) {
entry:
  call @count(%n)
  return
}

noinline func @count(%n: i64) {
entry:
  %stop: bool = sle %n, 0
  branch %stop, done, deeper
deeper:
  emit %n
  %less: i64 = sub %n, 1
  call @forward(%less)
  jump done
done:
  return
}

run @forward(2) => () emits [2, 1]
run @count(2) => () emits [2, 1]
