// `insert` leaves its operand as it was, even one too large for registers.

struct Wide { a: i64, b: i64, c: i64, d: i64, e: i64, f: i64, g: i64, h: i64, i: i64, j: i64, k: i64, l: i64, m: i64 }

func @main(%x: i64) -> (i64, i64) {
entry:
  %old: Wide = make %x, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
  %new: Wide = insert %old, a, 7
  %before: i64 = extract %old, a
  %after: i64 = extract %new, a
  %both: (i64, i64) = make %before, %after
  return %both
}

run @main(1) => (1, 7)
