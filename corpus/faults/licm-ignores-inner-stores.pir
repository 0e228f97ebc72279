// Only the inner loop stores to the element that the outer one loads.

noinline func @nest(%read: &i64, %written: &i64, %n: i64) {
entry:
  jump outer(0)
outer(%i: i64):
  %seen: i64 = load %read
  emit %seen
  jump inner(0)
inner(%j: i64):
  %next_j: i64 = add %j, 1
  store %written, %next_j
  %more_j: bool = slt %next_j, %n
  branch %more_j, inner(%next_j), step
step:
  %next_i: i64 = add %i, 1
  %more_i: bool = slt %next_i, %n
  branch %more_i, outer(%next_i), done
done:
  return
}

func @main(%n: i64) {
entry:
  %a: array<i64> = array 1, 0
  %p: &i64 = index %a, 0
  call @nest(%p, %p, %n)
  return
}

run @main(2) => () emits [0, 2]
