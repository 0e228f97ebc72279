// A float that is too large for a byte saturates.

func @main(%x: f64) -> i8 {
entry:
  %byte: i8 = ftoi %x
  return %byte
}

run @main(300.0) => 127_i8
