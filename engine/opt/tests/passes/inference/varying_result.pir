// passes: sccp
// What the base case returns is only the first guess.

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

// check: func @main
// check: return %result
func @main(%n: i64) -> i64 {
entry:
  %result: i64 = call @depth(%n)
  return %result
}

run @main(3) => 3
