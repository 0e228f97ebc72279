// An object that is only lent out is still in use after a `yield`.

class Counter { count: i64 }

noinline func @bump(%counter: Counter) -> i64 {
entry:
  %p: &i64 = addr %counter, count
  %old: i64 = load %p
  %new: i64 = add %old, 1
  store %p, %new
  return %new
}

noinline gen @counts(%from: i64) yields i64 {
entry:
  %counter: Counter = new %from
  jump next
next:
  %count: i64 = call @bump(%counter)
  yield %count, next
}

func @main(%from: i64) -> i64 {
entry:
  %a: gen<i64, ()> = start @counts(%from)
  %b: gen<i64, ()> = start @counts(100)
  resume %a, (), other, done(0)
other:
  resume %b, (), again, done(0)
again:
  resume %a, (), done(_), done(0)
done(%count: i64):
  return %count
}

run @main(5) => 7
