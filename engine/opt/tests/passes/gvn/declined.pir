// passes: gvn

class Cell { value: i64 }

// check: func @not_equal
// check: checked_add
// check: sub %y, %x
// check: trunc
// check: trunc
// check: new
// check: new
func @not_equal(%x: i64, %y: i64) -> bool {
entry:
  %wrapping: i64 = add %x, %y
  %checked: i64 = checked_add %x, %y
  %difference: i64 = sub %x, %y
  %opposite: i64 = sub %y, %x
  %byte: i8 = trunc %x
  %half: i32 = trunc %x
  %a: Cell = new 1
  %b: Cell = new 1
  %same: bool = same %a, %b
  return %same
}

// A float that equals zero may be either zero, and an arm does not dominate its join.
// check: func @not_proved
// check: emit %f
// check: join:
// nextln: fneg
// nextln: emit %is_zero
func @not_proved(%f: f64) -> f64 {
entry:
  %is_zero: bool = feq %f, 0.0
  branch %is_zero, zero, join
zero:
  emit %f
  %early: f64 = fneg %f
  jump join
join:
  %late: f64 = fneg %f
  emit %is_zero
  return %late
}

run @not_equal(1, 2) => false
run @not_proved(-0.0) => 0.0 emits [-0.0, true]
run @not_proved(1.0) => -1.0 emits [false]
