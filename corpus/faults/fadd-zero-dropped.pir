// The sum of the two zeros is the positive one.

func @main(%x: f64) -> f64 {
entry:
  %sum: f64 = fadd %x, 0.0
  return %sum
}

run @main(-0.0) => 0.0
