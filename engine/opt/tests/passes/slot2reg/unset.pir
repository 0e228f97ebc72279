// passes: slot2reg
// Only a read that may find its slot unset keeps a test.

// check: func @maybe
// check: branch %
// check: trap unset_slot
func @maybe(%set: bool) -> i64 {
  slot $x: i64
entry:
  branch %set, set, read
set:
  set $x, 7
  jump read
read:
  %x: i64 = get $x
  return %x
}

coro @scope() yields () {
entry:
  yield (), done, done
done:
  return
}

// Two traps, since one is reached with a token open.
// check: func @in_and_out_of_scope
// check: trap unset_slot
// check: trap unset_slot
func @in_and_out_of_scope(%keep: bool) -> i64 {
  slot $x: i64
entry:
  set $x, 1
  branch %keep, read, clear
clear:
  unset $x
  jump read
read:
  %t: token, %nothing: () = begin @scope()
  %inside: i64 = get $x
  end %t
  jump again
again:
  %outside: i64 = get $x
  return %outside
}

// check: func @always
// not: trap
// check: return true
func @always(%n: i64) -> bool {
  slot $x: i64
entry:
  set $x, %n
  jump loop
loop:
  %x: i64 = get $x
  %less: i64 = sub %x, 1
  set $x, %less
  %more: bool = sgt %less, 0
  branch %more, loop, done
done:
  %is_set: bool = isset $x
  return %is_set
}

run @maybe(true) => 7
run @maybe(false) => trap unset_slot
run @in_and_out_of_scope(true) => 1
run @in_and_out_of_scope(false) => trap unset_slot
run @always(3) => true
