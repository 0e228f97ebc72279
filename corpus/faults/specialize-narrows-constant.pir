// The constant needs more than 32 bits.

noinline func @below(%x: i64, %bound: i64) -> bool {
entry:
  %below: bool = slt %x, %bound
  return %below
}

func @main(%x: i64) -> bool {
entry:
  %below: bool = call @below(%x, 0x100000000)
  return %below
}

run @main(5) => true
