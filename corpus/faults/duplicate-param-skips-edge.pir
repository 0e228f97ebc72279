// The two parameters differ only on the third edge.

func @main(%pick: i64) -> (i64, i64) {
entry:
  switch %pick, join(1, 1), 0: join(2, 2), 1: join(3, 4)
join(%a: i64, %b: i64):
  %both: (i64, i64) = make %a, %b
  return %both
}

run @main(1) => (3, 4)
