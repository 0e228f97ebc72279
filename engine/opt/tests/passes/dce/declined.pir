// passes: dce

func @spin() -> i64 {
entry:
  jump loop
loop:
  jump loop
}

coro @noisy() yields () {
entry:
  yield (), done, done
done:
  emit 1
  return
}

// check: func @unused_but_observable
// check: begin
// check: end
// check: array
// check: index
// check: checked_add
// check: udiv
// check: call @spin
func @unused_but_observable(%n: i64) {
entry:
  %t: token, %nothing: () = begin @noisy()
  end %t
  %a: array<i64> = array %n, 0
  %p: &i64 = index %a, 0
  %sum: i64 = checked_add %n, %n
  %quotient: i64 = udiv 1, %n
  %never: i64 = call @spin()
  return
}

run @unused_but_observable(-1) => trap bounds emits [1]
run @unused_but_observable(1) => limit
