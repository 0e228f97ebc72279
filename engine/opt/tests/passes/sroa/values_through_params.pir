// passes: sroa

enum Shape { dot, line(i64), box((i64, i64)) }

// check: func @record
// check: jump loop(%n, 1, 2)
func @record(%n: i64) -> ((i64, i64), i64) {
entry:
  %inner: (i64, i64) = make 1, 2
  %outer: ((i64, i64), i64) = make %inner, %n
  jump loop(%outer)
loop(%all: ((i64, i64), i64)):
  %count: i64 = extract %all, 1
  %less: i64 = sub %count, 1
  %next: ((i64, i64), i64) = insert %all, 1, %less
  %more: bool = sgt %count, 0
  branch %more, loop(%next), done
done:
  return %all
}

// check: func @variants
// not: match
// check: switch
func @variants(%n: i64) -> i64 {
entry:
  %dot: Shape = variant dot
  %line: Shape = variant line(%n)
  %zero: bool = eq %n, 0
  branch %zero, test(%dot), test(%line)
test(%shape: Shape):
  match %shape, dot: done(-1), line: done(_), box: done(-2)
done(%result: i64):
  return %result
}

func @plus(%a: i64, %b: i64) -> i64 {
entry:
  %sum: i64 = add %a, %b
  return %sum
}

// check: func @closures
// check: call @plus(
func @closures(%small: bool) -> i64 {
entry:
  %one: fn(i64) -> i64 = closure @plus(1)
  %ten: fn(i64) -> i64 = closure @plus(10)
  branch %small, apply(%one), apply(%ten)
apply(%f: fn(i64) -> i64):
  %result: i64 = call %f(5)
  return %result
}

run @record(2) => ((1, 2), 0)
run @variants(0) => -1
run @variants(4) => 4
run @closures(true) => 6
run @closures(false) => 15
