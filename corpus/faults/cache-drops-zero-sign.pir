// -0.0 equals 0.0, and is another constant.

func @main(%x: f64) -> f64 {
entry:
  %infinity: f64 = fdiv %x, -0.0
  return %infinity
}

run @main(1.0) => -inf
