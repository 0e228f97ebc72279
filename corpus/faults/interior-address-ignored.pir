// Only the address of its second field keeps the pair alive.

class Pair { first: i64, second: i64 }

noinline func @read_later(%p: &i64) -> i64 {
entry:
  %other: Pair = new 0, 0
  %value: i64 = load %p
  return %value
}

func @main(%x: i64) -> i64 {
entry:
  %pair: Pair = new 1, %x
  %p: &i64 = addr %pair, second
  %value: i64 = call @read_later(%p)
  return %value
}

run @main(5) => 5
