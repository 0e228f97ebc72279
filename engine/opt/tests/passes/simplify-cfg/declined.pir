// passes: simplify-cfg

// check: func @guarded_division
// check: branch
// check: sdiv
func @guarded_division(%x: i64) -> i64 {
entry:
  %zero: bool = eq %x, 0
  branch %zero, join(0), divide
divide:
  %quotient: i64 = sdiv 10, %x
  jump join(%quotient)
join(%y: i64):
  return %y
}

// check: func @swapping
// check: loop(%a: i64, %b: i64, %n: i64):
func @swapping() -> i64 {
entry:
  jump loop(1, 2, 3)
loop(%a: i64, %b: i64, %n: i64):
  %less: i64 = sub %n, 1
  %more: bool = sgt %n, 0
  branch %more, swap(%b, %a), done
swap(%c: i64, %d: i64):
  jump loop(%c, %d, %less)
done:
  return %a
}

// All three start alike, and part one trip after another.
// check: func @late_difference
// check: loop(%a: i64, %b: i64, %c: i64):
func @late_difference() -> i64 {
entry:
  jump loop(0, 0, 0)
loop(%a: i64, %b: i64, %c: i64):
  %next: i64 = add %c, 1
  %more: bool = slt %c, 3
  branch %more, loop(%b, %c, %next), done
done:
  return %a
}

// check: func @spin
// check: jump
func @spin() {
entry:
  jump ping
ping:
  jump pong
pong:
  jump ping
}

run @guarded_division(0) => 0
run @swapping() => 2
run @late_difference() => 1
run @spin() => limit
