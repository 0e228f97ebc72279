// The loop has more stores than are told apart, and only the last is to what it loads.
config search-limit 1

class Pair { first: i64, second: i64 }

noinline func @count(%pair: Pair, %n: i64) {
entry:
  %first: &i64 = addr %pair, first
  %second: &i64 = addr %pair, second
  jump loop(0)
loop(%i: i64):
  %seen: i64 = load %second
  emit %seen
  %next: i64 = add %i, 1
  store %first, %i
  store %second, %next
  %more: bool = slt %next, %n
  branch %more, loop(%next), done
done:
  return
}

func @main(%n: i64) {
entry:
  %pair: Pair = new 0, 0
  call @count(%pair, %n)
  return
}

run @main(2) => () emits [0, 1]
