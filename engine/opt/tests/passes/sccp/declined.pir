// passes: sccp

// check: func @second_trip
// check: branch
// check: return %
func @second_trip() -> i64 {
entry:
  jump loop(0)
loop(%i: i64):
  %next: i64 = add %i, 1
  %more: bool = slt %next, 2
  branch %more, loop(%next), done
done:
  return %i
}

// check: func @two_zeros
// check: return %
func @two_zeros(%c: bool) -> f64 {
entry:
  branch %c, join(0.0), join(-0.0)
join(%zero: f64):
  return %zero
}

// check: func @hidden
// check: add
func @hidden() -> i64 {
entry:
  %one: i64 = opaque 1
  %two: i64 = add %one, 1
  return %two
}

func @size<T>() -> i64 {
entry:
  return 1
}

// One function with other type arguments is another target.
// check: func @two_instances
// check: call %
func @two_instances(%c: bool) -> i64 {
entry:
  %f: fn() -> i64 = closure @size<i8>()
  %g: fn() -> i64 = closure @size<i64>()
  %either: fn() -> i64 = select %c, %f, %g
  %size: i64 = call %either()
  return %size
}

run @second_trip() => 1
run @two_zeros(false) => -0.0
run @hidden() => 2
run @two_instances(true) => 1
