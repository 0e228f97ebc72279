// The argument has the constant's high half, and a larger low half that is negative as an i32.

func @main(%x: i64) -> bool {
entry:
  %less: bool = slt %x, 0x5eed0bad5eed0bad
  return %less
}

run @main(0x5eed0bad80000000) => false
