// passes: dead-stores

global @cell: i64 = 0

func @show() {
entry:
  %p: &i64 = global @cell
  %value: i64 = load %p
  emit %value
  return
}

// A callee, a consumer, another address and a handler each see a store before the next.
// check: store %p, 1
// check: store %p, 2
gen @steps() yields () {
entry:
  %p: &i64 = global @cell
  store %p, 1
  call @show()
  store %p, 2
  yield (), done
done:
  store %p, 3
  return
}

// check: store %p, 4
// check: store %p, 5
func @may_throw(%p: &i64, %q: &i64, %fine: bool) throws i64 {
entry:
  store %p, 4
  %seen: i64 = load %q
  store %p, 5
  branch %fine, rest, fail
rest:
  store %p, 6
  return
fail:
  throw %seen
}

func @main() -> i64 {
entry:
  %g: gen<(), ()> = start @steps()
  resume %g, (), yielded, done(0)
yielded:
  call @show()
  %p: &i64 = global @cell
  try @may_throw(%p, %p, false), done(0), done(_)
done(%result: i64):
  call @show()
  return %result
}

run @main() => 4 emits [1, 2, 5]
