// passes: gvn peephole dce

enum Option<T> { none, some(T) }

func @double(%x: i64) -> i64 {
entry:
  %double: i64 = checked_mul %x, 2
  return %double
}

// check: func @operations
// check: make %a, %a, %a, %c, %c, %d, %d
func @operations(%x: i64, %y: i64) -> (i64, i64, i64, bool, bool, i64, i64) {
entry:
  %a: i64 = checked_add %x, %y
  %again: i64 = checked_add %y, %x
  %wrapping: i64 = add %x, %y
  %c: bool = slt %x, %y
  %mirrored: bool = sgt %y, %x
  %d: i64 = call @double(%x)
  %e: i64 = call @double(%x)
  %all: (i64, i64, i64, bool, bool, i64, i64) = make %a, %again, %wrapping, %c, %mirrored, %d, %e
  return %all
}

// check: func @proved
// check: emit false
// nextln: emit 5
// nextln: payload
func @proved(%x: i64, %option: Option<i64>) -> i64 {
entry:
  match %option, none: done(0), some: test
test:
  %is_five: bool = eq %x, 5
  branch %is_five, five, done(1)
five:
  %is_other: bool = ne %x, 5
  emit %is_other
  emit %x
  match %option, none: done(2), some: done(_)
done(%result: i64):
  return %result
}

run @operations(1, 2) => (3, 3, 3, true, true, 2, 2)
run @proved(5, some(9)) => 9 emits [false, 5]
run @proved(4, some(9)) => 1 emits []
