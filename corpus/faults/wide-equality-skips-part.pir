// The argument differs from the constant only in bit 42.

func @main(%x: i64) -> bool {
entry:
  %same: bool = eq %x, 0x5eed0bad5eed0bad
  return %same
}

run @main(0x5eed0fad5eed0bad) => false
