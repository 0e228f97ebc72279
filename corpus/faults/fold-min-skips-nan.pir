// The minimum of a number and NaN is NaN.

func @main() -> f64 {
entry:
  %least: f64 = fmin 1.0, nan
  return %least
}

run @main() => nan
