// The sum of two numbers that are not negative may wrap to one that is.

func @main(%x: i8) -> bool {
entry:
  %half: i8 = lshr %x, 1_i8
  %sum: i8 = add %half, 100_i8
  %negative: bool = slt %sum, 0_i8
  return %negative
}

run @main(100_i8) => true
