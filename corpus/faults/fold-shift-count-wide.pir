// A count of 9 shifts a byte by one.

func @main() -> i8 {
entry:
  %shifted: i8 = shl 3_i8, 9_i8
  return %shifted
}

run @main() => 6_i8
