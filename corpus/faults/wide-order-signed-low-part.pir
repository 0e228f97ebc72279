// The argument has the constant's top 24 bits. Below them it is smaller, but not as a signed number.

func @main(%x: i64) -> bool {
entry:
  %less: bool = slt %x, 0x5eed0bad5eed0bad
  return %less
}

run @main(0x5eed0b0000000000) => true
