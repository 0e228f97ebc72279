// passes: ranges

// check: func @upward
// check: index.unchecked
// check: = add %i, 1
func @upward(%n: i64) {
entry:
  %a: array<i64> = array %n, 0
  jump test(0)
test(%i: i64):
  %more: bool = slt %i, %n
  branch %more, body, done
body:
  %p: &i64 = index %a, %i
  %next: i64 = checked_add %i, 1
  jump test(%next)
done:
  return
}

// check: func @rotated
// check: index.unchecked
// check: = sub
// check: = sub
// check: index.unchecked
func @rotated(%a: array<i64>) {
entry:
  %n: i64 = len %a
  %any: bool = sgt %n, 0
  branch %any, body(0), done
body(%i: i64):
  %p: &i64 = index %a, %i
  %last: i64 = checked_sub %n, 1
  %mirror: i64 = checked_sub %last, %i
  %q: &i64 = index %a, %mirror
  %next: i64 = add %i, 1
  %more: bool = slt %next, %n
  branch %more, body(%next), done
done:
  return
}

// check: func @downward
// check: index.unchecked
func @downward(%a: array<i64>) {
entry:
  %n: i64 = len %a
  jump test(%n)
test(%above: i64):
  %more: bool = sgt %above, 0
  branch %more, body, done
body:
  %i: i64 = sub %above, 1
  %p: &i64 = index %a, %i
  jump test(%i)
done:
  return
}

// check: func @wrapped_round
// check: index.unchecked
func @wrapped_round(%a: array<i64>, %hash: i64) {
entry:
  %n: i64 = len %a
  %i: i64 = urem %hash, %n
  %p: &i64 = index %a, %i
  return
}

// check: func @small
// check: = mul %wide, %wide
// check: udiv
// check: make true, %square, %third, 0
func @small(%byte: i8) -> (bool, i64, i64, i64) {
entry:
  %wide: i64 = zext %byte
  %square: i64 = checked_mul %wide, %wide
  %fits: bool = slt %square, 65536
  %masked: i64 = and %square, 0xffff
  %third: i64 = sdiv %wide, 3
  %top: i64 = lshr %square, 16
  %all: (bool, i64, i64, i64) = make %fits, %masked, %third, %top
  return %all
}

func @main(%n: i64) {
entry:
  call @upward(%n)
  %a: array<i64> = array %n, 0
  call @rotated(%a)
  call @downward(%a)
  call @wrapped_round(%a, -5)
  return
}

run @main(3) => ()
run @main(0) => trap divide_by_zero
run @small(-1_i8) => (true, 65025, 85, 0)
