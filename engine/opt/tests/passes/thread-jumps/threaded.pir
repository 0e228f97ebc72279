// passes: thread-jumps simplify-cfg peephole dce

enum Option<T> { none, some(T) }

// check: func @optional
// not: variant
// not: match
func @optional(%x: i64) -> i64 {
entry:
  %positive: bool = sgt %x, 0
  branch %positive, found, missing
found:
  emit 1
  %some: Option<i64> = variant some(%x)
  jump join(%some)
missing:
  emit 0
  %none: Option<i64> = variant none
  jump join(%none)
join(%option: Option<i64>):
  %doubled: i64 = mul %x, 2
  match %option, none: done(-1), some: done(_)
done(%y: i64):
  %sum: i64 = add %y, %doubled
  return %sum
}

// check: func @state_machine
// not: switch
func @state_machine(%n: i64) -> i64 {
entry:
  jump dispatch(0_i32, 0)
dispatch(%state: i32, %i: i64):
  switch %state, done, 0_i32: start, 1_i32: running
start:
  emit true
  jump dispatch(1_i32, %i)
running:
  %next: i64 = add %i, 1
  %more: bool = slt %next, %n
  branch %more, dispatch(1_i32, %next), dispatch(2_i32, %next)
done:
  return %i
}

// check: func @asked_twice
// check: branch
// not: branch
func @asked_twice(%c: bool) {
entry:
  branch %c, first, middle
first:
  emit 1
  jump middle
middle:
  emit 2
  branch %c, last, done
last:
  emit 3
  jump done
done:
  return
}

run @optional(4) => 12 emits [1]
run @optional(-1) => -3 emits [0]
run @state_machine(3) => 3 emits [true]
run @asked_twice(true) => () emits [1, 2, 3]
run @asked_twice(false) => () emits [2]
