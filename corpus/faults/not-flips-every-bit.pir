// The opposite of true is false.

func @main(%flag: bool) -> i64 {
entry:
  %opposite: bool = not %flag
  %number: i64 = zext %opposite
  return %number
}

run @main(true) => 0
