// A signed test against the length lets a negative position through.

func @main(%i: i64) {
entry:
  %a: array<i64> = array 4, 0
  %below: bool = slt %i, 4
  branch %below, check, done
check:
  %p: &i64 = index %a, %i
  jump done
done:
  return
}

run @main(-1) => trap bounds
