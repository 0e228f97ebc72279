// passes: licm

class Pair { left: i64, right: i64 }

// The product leaves both loops, the load passes a store to another field, and the division is the
// first thing that its loop does.
// check: func @nest
// check: mul
// check: load
// check: outer(%
// check: sdiv
// check: inner(%
// check: store
func @nest(%pair: Pair, %x: i64) {
entry:
  jump outer(0)
outer(%i: i64):
  jump inner(0)
inner(%j: i64):
  %quotient: i64 = sdiv %i, %x
  %square: i64 = mul %x, %x
  %left: &i64 = addr %pair, left
  %value: i64 = load %left
  %right: &i64 = addr %pair, right
  store %right, %j
  %all: (i64, i64, i64) = make %quotient, %square, %value
  emit %all
  %next_j: i64 = add %j, 1
  %first_j: bool = eq %j, 0
  branch %first_j, inner(%next_j), step
step:
  %first_i: bool = eq %i, 0
  branch %first_i, outer(4), done
done:
  return
}

func @main(%x: i64) {
entry:
  %pair: Pair = new 7, 8
  call @nest(%pair, %x)
  return
}

run @main(2) => () emits [(0, 4, 7), (0, 4, 7), (2, 4, 7), (2, 4, 7)]
run @main(0) => trap divide_by_zero emits []
