// passes: simplify-cfg

// check: func @chain
// nextln: entry:
// nextln: emit %x
// nextln: return %x
func @chain(%x: i64, %c: bool) -> i64 {
entry:
  branch %c, left(%x), right
left(%a: i64):
  jump join(%a, %a)
right:
  branch true, join(%x, %x), never
never:
  trap never
join(%b: i64, %same: i64):
  emit %same
  return %b
}

// check: func @diamond
// not: branch
// check: select %c, %x, %negated
func @diamond(%x: i64, %c: bool) -> i64 {
entry:
  %flip: bool = not %c
  branch %flip, negate, join(%x)
negate:
  %negated: i64 = neg %x
  jump join(%negated)
join(%y: i64):
  return %y
}

// check: func @twin_counters
// check: loop(%i: i64):
func @twin_counters(%n: i64) -> i64 {
entry:
  jump loop(0, 0, %n)
loop(%i: i64, %j: i64, %limit: i64):
  %next: i64 = add %j, 1
  %more: bool = slt %i, %limit
  branch %more, loop(%next, %next, %limit), done
done:
  return %j
}

// Each parameter is `%x` only because the other is.
// check: func @passed_round
// check: loop(%i: i64):
// check: return %x
func @passed_round(%x: i64) -> i64 {
entry:
  jump loop(0, %x)
loop(%i: i64, %a: i64):
  %first: bool = eq %i, 0
  branch %first, reset, step(%a)
reset:
  emit %i
  jump step(%x)
step(%b: i64):
  %next: i64 = add %i, 1
  %more: bool = slt %next, 3
  branch %more, loop(%next, %b), done
done:
  return %b
}

// check: func @one_case
// check: eq %x, 2
// nextln: branch
func @one_case(%x: i64) -> i64 {
entry:
  switch %x, other, 1: other, 2: two
two:
  return 20
other:
  return 0
}

func @calm(%x: i64) throws i64 -> i64 {
entry:
  return %x
}

// check: func @unused_handler
// not: trap
func @unused_handler(%x: i64) -> i64 {
entry:
  try @calm(%x), done(_), failed
done(%y: i64):
  return %y
failed:
  trap failed
}

run @chain(1, false) => 1 emits [1]
run @diamond(3, false) => -3
run @twin_counters(4) => 4
run @passed_round(7) => 7 emits [0]
run @one_case(1) => 0
run @one_case(2) => 20
run @unused_handler(1) => 1
