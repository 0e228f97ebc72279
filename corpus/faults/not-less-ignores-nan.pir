// NaN is neither less than a number nor at least it.

func @main(%x: f64) -> bool {
entry:
  %less: bool = flt %x, 1.0
  %not_less: bool = not %less
  return %not_less
}

run @main(nan) => true
