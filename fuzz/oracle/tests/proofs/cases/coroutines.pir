// Coroutines and generators, as the functions under proof and as their callees.

class Cell { value: i64 }

// What is emitted before the yield may not move after it.
coro @lend(%c: Cell) yields &i64 {
entry:
  %p: &i64 = addr %c, value
  emit 1
  yield %p, done, done
done:
  %x: i64 = load %p
  emit %x
  return
}

coro @lend.bounded(%c: Cell) yields &i64 {
entry:
  emit 1
  %p: &i64 = addr %c, value
  yield %p, done, done
done:
  %x: i64 = load %p
  emit %x
  return
}

coro @lend.refuted_sunk(%c: Cell) yields &i64 {
entry:
  %p: &i64 = addr %c, value
  yield %p, done, done
done:
  emit 1
  %x: i64 = load %p
  emit %x
  return
}

coro @lend.refuted_hoisted(%c: Cell) yields &i64 {
entry:
  %p: &i64 = addr %c, value
  emit 1
  %x: i64 = load %p
  yield %p, done, done
done:
  emit %x
  return
}

// A running sum of what is sent.
gen @sums(%x: i64) yields i64 receives i64 {
entry:
  jump again(%x)
again(%sum: i64):
  yield %sum, sent(_)
sent(%y: i64):
  %more: i64 = add %sum, %y
  jump again(%more)
}

gen @sums.bounded(%x: i64) yields i64 receives i64 {
  slot $sum: i64
entry:
  set $sum, %x
  jump again
again:
  %sum: i64 = get $sum
  yield %sum, sent(_)
sent(%y: i64):
  %more: i64 = add %y, %sum
  set $sum, %more
  jump again
}

gen @sums.refuted(%x: i64) yields i64 receives i64 {
entry:
  jump again(%x)
again(%sum: i64):
  yield %sum, sent(_)
sent(%y: i64):
  %more: i64 = add %x, %y
  jump again(%more)
}

// A generator that is resumed once or twice.
func @drive(%x: i64, %twice: bool) -> i64 {
entry:
  %g: gen<i64, i64> = start @sums(%x)
  branch %twice, early, last
early:
  resume %g, 9, last, never
last:
  resume %g, 5, done(_), never
done(%r: i64):
  return %r
never:
  trap finished
}

func @drive.proved(%x: i64, %twice: bool) -> i64 {
entry:
  %more: i64 = add %x, 5
  %r: i64 = select %twice, %more, %x
  return %r
}

func @drive.refuted(%x: i64, %twice: bool) -> i64 {
entry:
  %more: i64 = add %x, 5
  return %more
}
