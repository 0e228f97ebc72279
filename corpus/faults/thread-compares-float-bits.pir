// The two zeros are equal, although their encodings differ.

func @main(%c: bool, %x: f64) -> i64 {
entry:
  branch %c, join(-0.0), other
other:
  emit %x
  jump join(%x)
join(%value: f64):
  %is_zero: bool = feq %value, 0.0
  branch %is_zero, zero, done
zero:
  return 1
done:
  return 0
}

run @main(true, 1.0) => 1
