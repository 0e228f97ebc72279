// Nothing uses the address, and its check still counts.

func @main(%i: i64) {
entry:
  %a: array<i64> = array 2, 0
  %p: &i64 = index %a, %i
  return
}

run @main(2) => trap bounds
