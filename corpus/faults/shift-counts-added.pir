// Together the two shifts move every bit out.

func @main(%x: i8) -> i8 {
entry:
  %once: i8 = shl %x, 5_i8
  %twice: i8 = shl %once, 4_i8
  return %twice
}

run @main(1_i8) => 0_i8
