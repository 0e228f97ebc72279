// passes: inline-coroutines
version 1 lowered

coro @one() yields i64 {
entry:
  yield 1, done, done
done:
  return
}

noinline coro @kept() yields i64 {
entry:
  yield 2, done, done
done:
  return
}

gen @ones() yields i64 {
entry:
  jump again
again:
  yield 1, again
}

// check: begin @kept
func @by_attribute() {
entry:
  %t: token, %v: i64 = begin @kept()
  end %t
  return
}

// check: begin @one
func @passed_frame() {
entry:
  %f: frame, %v: i64 = begin @one()
  jump close(%f)
close(%open: frame):
  end %open
  return
}

// check: start @ones
func @escaping() -> gen<i64, ()> {
entry:
  %g: gen<i64, ()> = start @ones()
  resume %g, (), done, done
done:
  return %g
}

run @by_attribute() => ()
run @passed_frame() => ()
