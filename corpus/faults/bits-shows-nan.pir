// Every NaN has the same bits, whatever its sign.

func @main(%x: f64) -> i64 {
entry:
  %negated: f64 = fneg %x
  %bits: i64 = bits %negated
  return %bits
}

run @main(nan) => 0x7ff8000000000000
