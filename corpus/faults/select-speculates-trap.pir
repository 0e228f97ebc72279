// The division runs only where its divisor is not zero.

func @main(%x: i64) -> i64 {
entry:
  %zero: bool = eq %x, 0
  branch %zero, join(0), divide
divide:
  %quotient: i64 = sdiv 10, %x
  jump join(%quotient)
join(%y: i64):
  return %y
}

run @main(0) => 0
