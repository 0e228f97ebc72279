// passes: rotate-loops simplify-cfg licm

// Once the loop is known to run, the division can leave it.
// check: func @rotated
// check: slt 0, %n
// check: return
// check: sdiv
// nextln: jump body
func @rotated(%n: i64, %x: i64) -> i64 {
entry:
  jump test(0)
test(%i: i64):
  %more: bool = slt %i, %n
  branch %more, body, done
body:
  %step: i64 = sdiv 6, %x
  %next: i64 = add %i, %step
  jump test(%next)
done:
  return %i
}

// check: func @tests_at_the_bottom
// check: slt
// not: slt
func @tests_at_the_bottom(%n: i64) -> i64 {
entry:
  jump loop(0)
loop(%i: i64):
  %next: i64 = add %i, 1
  %more: bool = slt %next, %n
  branch %more, loop(%next), done
done:
  return %next
}

run @rotated(7, 2) => 9
run @rotated(0, 0) => 0
run @rotated(1, 0) => trap divide_by_zero
run @tests_at_the_bottom(3) => 3
