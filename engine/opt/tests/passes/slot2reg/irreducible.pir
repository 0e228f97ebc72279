// passes: slot2reg
// Both entries of the cycle get a parameter for the count. Nothing reads `$scratch` past a join.

// check: left(%count$(=[^,]*): i64):
// check: right(%count$(=[^,]*): i64):
// check: done:
func @bounce(%left_first: bool) -> i64 {
  slot $count: i64
  slot $scratch: i64
entry:
  set $count, 0
  branch %left_first, left, right
left:
  %a: i64 = get $count
  %b: i64 = add %a, 1
  set $count, %b
  set $scratch, %a
  %more: bool = slt %b, 30
  branch %more, right, done
right:
  %c: i64 = get $count
  set $scratch, 10
  %step: i64 = get $scratch
  %d: i64 = add %c, %step
  set $count, %d
  jump left
done:
  %count: i64 = get $count
  return %count
}

run @bounce(true) => 34
run @bounce(false) => 33
