// Nothing uses the quotient, and its trap still counts.

noinline func @inverse(%x: i64) -> i64 {
entry:
  %quotient: i64 = sdiv 1, %x
  return %quotient
}

func @main(%x: i64) {
entry:
  call @inverse(%x)
  return
}

run @main(0) => trap divide_by_zero
