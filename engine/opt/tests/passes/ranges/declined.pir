// passes: ranges
// not: unchecked

func @one_too_far(%n: i64) {
entry:
  %a: array<i64> = array %n, 0
  jump test(0)
test(%i: i64):
  %more: bool = sle %i, %n
  branch %more, body, done
body:
  %p: &i64 = index %a, %i
  %next: i64 = add %i, 1
  jump test(%next)
done:
  return
}

// The step may carry the counter past the largest integer.
func @wraps(%n: i64, %step: i64) {
entry:
  %a: array<i64> = array %n, 0
  %forward: i64 = and %step, 0x7fffffffffffffff
  jump test(1)
test(%i: i64):
  %more: bool = slt %i, %n
  branch %more, body, done
body:
  %p: &i64 = index %a, %i
  %next: i64 = add %i, %forward
  jump test(%next)
done:
  return
}

// The position was checked against the array of the trip before.
func @shrinking() {
entry:
  %long: array<i64> = array 4, 0
  %short: array<i64> = array 1, 0
  jump loop(%long, 3)
loop(%a: array<i64>, %i: i64):
  %p: &i64 = index %a, %i
  jump loop(%short, %i)
}

// check: func @at_the_limit
// check: checked_add
// check: sdiv
func @at_the_limit(%x: i8, %limit: i8) -> i8 {
entry:
  %within: bool = sle %x, %limit
  branch %within, step, done(%x)
step:
  %next: i8 = checked_add %x, 1_i8
  %third: i8 = sdiv %next, 3_i8
  jump done(%third)
done(%result: i8):
  return %result
}

run @one_too_far(2) => trap bounds
run @wraps(3, -1) => trap bounds
run @shrinking() => trap bounds
run @at_the_limit(127_i8, 127_i8) => trap overflow
run @at_the_limit(-8_i8, 0_i8) => -2_i8
