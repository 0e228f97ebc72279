// Only the base case returns 0.

func @depth(%n: i64) -> i64 {
entry:
  %more: bool = sgt %n, 0
  branch %more, again, done
again:
  %less: i64 = sub %n, 1
  %below: i64 = call @depth(%less)
  %result: i64 = add %below, 1
  return %result
done:
  return 0
}

run @depth(3) => 3
