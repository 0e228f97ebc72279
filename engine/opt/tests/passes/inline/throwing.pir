// passes: inline
// A throw takes the failed edge, with `_` left out or repeated, also where the block had a call.

func @check(%x: i64) throws i64 -> i64 {
entry:
  %negative: bool = slt %x, 0
  branch %negative, bad, good
bad:
  throw %x
good:
  return 1
}

func @twice(%x: i64) -> i64 {
entry:
  %doubled: i64 = add %x, %x
  return %doubled
}

// check: func @main
// not: try
// not: throw
// not: call
// check: mul
func @main(%x: i64) -> i64 {
entry:
  %y: i64 = call @twice(%x)
  try @check(%y), ok, failed(_, _, %x)
ok:
  return 0
failed(%a: i64, %b: i64, %c: i64):
  %square: i64 = mul %a, %b
  %sum: i64 = add %square, %c
  return %sum
}

run @main(2) => 0
run @main(-2) => 14
