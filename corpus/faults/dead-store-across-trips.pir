// The last store of one trip and the first of the next name one address but not one element.

noinline func @fill(%items: array<i64>) {
entry:
  %last: i64 = len %items
  jump loop(0)
loop(%i: i64):
  %p: &i64 = index %items, %i
  store %p, 1
  %next: i64 = add %i, 1
  %more: bool = slt %next, %last
  branch %more, again, done
again:
  store %p, 2
  jump loop(%next)
done:
  return
}

func @main(%length: i64) -> i64 {
entry:
  %items: array<i64> = array %length, 0
  call @fill(%items)
  %p: &i64 = index %items, 0
  %seen: i64 = load %p
  return %seen
}

run @main(3) => 2
