// The variant is the same on both edges, and the payload is not.

enum Option<T> { none, some(T) }

func @main(%c: bool) -> i64 {
entry:
  %one: Option<i64> = variant some(1)
  %two: Option<i64> = variant some(2)
  branch %c, join(%one), join(%two)
join(%either: Option<i64>):
  match %either, none: done(0), some: done(_)
done(%payload: i64):
  return %payload
}

run @main(false) => 2
