// level: O2
// A recursive function gets an instance for a closure and for the closure that it captures. The
// instance calls itself, and nothing else.

func @offset(%by: i64, %x: i64) -> i64 {
entry:
  %moved: i64 = add %x, %by
  return %moved
}

func @twice(%f: fn(i64) -> i64, %x: i64) -> i64 {
entry:
  %once: i64 = call %f(%x)
  %again: i64 = call %f(%once)
  return %again
}

func @repeat(%n: i64, %f: fn(i64) -> i64, %x: i64) -> i64 {
entry:
  %more: bool = sgt %n, 0
  branch %more, again, done
again:
  %less: i64 = sub %n, 1
  %next: i64 = call %f(%x)
  %result: i64 = call @repeat(%less, %f, %next)
  return %result
done:
  return %x
}

// check: func @main
// not: = closure
// check: call @repeat.._..closure1..twice..closure1..offset(%n, %by, 0)
func @main(%n: i64, %by: i64) -> i64 {
entry:
  %inner: fn(i64) -> i64 = closure @offset(%by)
  %outer: fn(i64) -> i64 = closure @twice(%inner)
  %result: i64 = call @repeat(%n, %outer, 0)
  return %result
}

// check: func @repeat.._..closure1..twice..closure1..offset(
// not: = closure
// not: call %
// check: call @repeat.._..closure1..twice..closure1..offset(

run @main(3, 5) => 30
