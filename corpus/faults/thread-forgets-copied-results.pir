// The join computes a value that is used past the test that one edge decides.

func @main(%c: bool, %d: bool, %x: i64) -> i64 {
entry:
  branch %c, join(true), other
other:
  emit %x
  jump join(%d)
join(%flag: bool):
  %square: i64 = mul %x, %x
  branch %flag, yes, no
yes:
  return %square
no:
  return 0
}

run @main(true, false, 3) => 9
