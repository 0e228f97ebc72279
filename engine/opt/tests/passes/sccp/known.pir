// passes: sccp

enum Option<T> { none, some(T) }

// The other arm would change the value, but is taken only if it has changed.
// check: func @through_a_loop
// not: emit
// check: return 1
func @through_a_loop(%n: i64) -> i64 {
entry:
  jump loop(0, 1)
loop(%i: i64, %x: i64):
  %unchanged: bool = eq %x, 1
  branch %unchanged, step(%x), change
change:
  emit %x
  jump step(2)
step(%y: i64):
  %next: i64 = add %i, 1
  %more: bool = slt %next, %n
  branch %more, loop(%next, %y), done
done:
  return %y
}

// check: func @variant_and_field
// not: match
// check: return 7
func @variant_and_field(%c: bool, %n: i64) -> i64 {
entry:
  %a: (i64, i64) = make %n, 7
  %b: (i64, i64) = insert %a, 0, 3
  %first: Option<(i64, i64)> = variant some(%a)
  %second: Option<(i64, i64)> = variant some(%b)
  branch %c, join(%first), join(%second)
join(%either: Option<(i64, i64)>):
  match %either, none: absent, some: present(_)
present(%pair: (i64, i64)):
  %field: i64 = extract %pair, 1
  return %field
absent:
  return 0
}

func @halve(%by: i64, %x: i64) throws i64 -> i64 {
entry:
  %half: i64 = sdiv %x, %by
  return %half
}

func @offset(%by: i64, %x: i64) -> i64 {
entry:
  %sum: i64 = add %x, %by
  return %sum
}

// check: func @closure_targets
// check: capture
// check: call @offset(
// check: try @halve(%
func @closure_targets(%c: bool, %n: i64) -> i64 {
entry:
  %f: fn(i64) -> i64 = closure @offset(1)
  %g: fn(i64) -> i64 = closure @offset(%n)
  %either: fn(i64) -> i64 = select %c, %f, %g
  %sum: i64 = call %either(10)
  %h: fn(i64) throws i64 -> i64 = closure @halve(2)
  try %h(%sum), done(_), done(_)
done(%result: i64):
  return %result
}

// check: func @certain_trap
// check: emit 1
// nextln: trap overflow
func @certain_trap() -> i8 {
entry:
  emit 1
  %sum: i8 = checked_add 100_i8, 100_i8
  emit 2
  return %sum
}

run @through_a_loop(3) => 1 emits []
run @variant_and_field(false, 1) => 7
run @closure_targets(true, 4) => 5
run @closure_targets(false, 4) => 7
run @certain_trap() => trap overflow emits [1]
