// Whichever member is optimized last inlines the other.

func @ping(%n: i64) {
entry:
  emit %n
  call @pong(%n)
  return
}

func @pong(%n: i64) {
entry:
  %more: bool = sgt %n, 0
  branch %more, again, done
again:
  %less: i64 = sub %n, 1
  call @ping(%less)
  jump done
done:
  return
}

run @ping(1) => () emits [1, 0]
