// passes: inline
// Each return of the callee becomes a jump to what followed the call.

func @abs(%x: i64) -> i64 {
entry:
  %negative: bool = slt %x, 0
  branch %negative, flip, keep
flip:
  %flipped: i64 = neg %x
  return %flipped
keep:
  return %x
}

// check: func @main
// not: call
// check: neg
// not: call
// check: neg
// not: call
// check: add
func @main(%x: i64, %y: i64) -> i64 {
entry:
  %a: i64 = call @abs(%x)
  call @abs(%a)
  %sum: i64 = add %a, %y
  return %sum
}

run @main(-3, 1) => 4
run @main(3, 1) => 4
