// The field comes from the earlier of two inserts.

func @main(%pair: (i64, i64), %x: i64) -> i64 {
entry:
  %first: (i64, i64) = insert %pair, 0, %x
  %second: (i64, i64) = insert %first, 1, %x
  %field: i64 = extract %second, 0
  return %field
}

run @main((1, 2), 3) => 3
