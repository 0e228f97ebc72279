// Division rounds toward zero.

func @main(%x: i64) -> i64 {
entry:
  %quarter: i64 = sdiv %x, 4
  return %quarter
}

run @main(-7) => -1
