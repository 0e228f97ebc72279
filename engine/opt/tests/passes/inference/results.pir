// passes: sccp
// A constant, a variant and a closure's target are known through a cycle.

enum Option<T> { none, some(T) }

func @seven(%n: i64) -> i64 {
entry:
  %more: bool = sgt %n, 0
  branch %more, again, done(7)
again:
  %result: i64 = call @seven_again(%n)
  jump done(%result)
done(%value: i64):
  return %value
}

func @seven_again(%n: i64) -> i64 {
entry:
  %less: i64 = sub %n, 1
  %result: i64 = call @seven(%less)
  return %result
}

func @wrap<T>(%x: T) -> Option<T> {
entry:
  %wrapped: Option<T> = variant some(%x)
  return %wrapped
}

func @first<T>(%a: T, %b: T) -> T {
entry:
  return %a
}

func @always<T>(%x: T) -> fn(T) -> T {
entry:
  %f: fn(T) -> T = closure @first<T>(%x)
  return %f
}

// check: func @main
// check: call @wrap<i64>(7)
// check: call @first<i64>(
func @main(%n: i64) -> i64 {
entry:
  %seven: i64 = call @seven_again(%n)
  %wrapped: Option<i64> = call @wrap<i64>(%seven)
  match %wrapped, none: lost, some: found(_)
lost:
  trap lost
found(%x: i64):
  %f: fn(i64) -> i64 = call @always<i64>(%x)
  %result: i64 = call %f(%n)
  return %result
}

// not: trap

run @main(3) => 7
