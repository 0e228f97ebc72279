// passes: inline
// Calls stay where the callee is `noinline`, or calls itself, or is the caller.

noinline func @marked() -> i64 {
entry:
  return 1
}

// check: func @count
// check: call @count(
// not: call
// check: func @main
func @count(%n: i64) {
entry:
  %more: bool = sgt %n, 0
  branch %more, deeper, done
deeper:
  %less: i64 = sub %n, 1
  call @count(%less)
  jump done
done:
  return
}

// check: call @marked()
// nextln: call @count(
func @main() -> i64 {
entry:
  %n: i64 = call @marked()
  call @count(%n)
  return %n
}

run @main() => 1
