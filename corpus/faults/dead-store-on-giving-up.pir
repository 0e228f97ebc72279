// The search from the first store gives up at the second, long before the return.
config search-limit 0

class Pair { first: i64, second: i64 }

noinline func @fill(%pair: Pair, %x: i64) {
entry:
  %first: &i64 = addr %pair, first
  %second: &i64 = addr %pair, second
  store %first, %x
  store %second, %x
  return
}

func @main(%x: i64) -> i64 {
entry:
  %pair: Pair = new 0, 0
  call @fill(%pair, %x)
  %first: &i64 = addr %pair, first
  %result: i64 = load %first
  return %result
}

run @main(7) => 7
