// Both operations fail on the first trip, and the earlier one decides how.

func @main(%start: i8, %divisor: i8) -> i8 {
entry:
  jump loop(%start)
loop(%i: i8):
  %next: i8 = checked_mul %i, 3_i8
  %limit: i8 = sdiv 100_i8, %divisor
  %more: bool = slt %next, %limit
  branch %more, loop(%next), done
done:
  return %next
}

run @main(100_i8, 0_i8) => trap overflow
