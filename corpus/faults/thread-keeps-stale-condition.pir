// The back edge is taken where the test held, and the next trip makes the test anew.

func @main(%n: i64) -> i64 {
entry:
  jump loop(%n)
loop(%i: i64):
  %less: i64 = checked_sub %i, 1
  emit %less
  %more: bool = sgt %less, 0
  branch %more, loop(%less), done
done:
  return %less
}

run @main(3) => 0 emits [2, 1, 0]
