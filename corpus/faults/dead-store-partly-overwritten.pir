// A store to one field leaves the other as the store to the whole tuple made it.

global @pair: (i64, i64) = (0, 0)

noinline func @fill(%both: (i64, i64)) {
entry:
  %whole: &(i64, i64) = global @pair
  store %whole, %both
  %first: &i64 = addr %whole, 0
  store %first, 9
  return
}

func @main(%both: (i64, i64)) -> (i64, i64) {
entry:
  call @fill(%both)
  %whole: &(i64, i64) = global @pair
  %seen: (i64, i64) = load %whole
  return %seen
}

run @main((1, 2)) => (9, 2)
