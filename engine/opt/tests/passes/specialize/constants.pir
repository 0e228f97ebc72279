// passes: specialize
// A constant is bound if the callee tests it or divides by it, in a `try` and a `start` as well.

func @divide(%x: i64, %by: i64) throws i64 -> i64 {
entry:
  %quotient: i64 = sdiv %x, %by
  return %quotient
}

gen @maybe(%give: bool, %x: i64) yields i64 {
entry:
  branch %give, give, done
give:
  yield %x, done
done:
  return
}

// check: func @main
// check: try @divide.._..minus4(12)
// check: start @maybe..true(%quotient)
func @main() -> i64 {
entry:
  try @divide(12, -4), divided(_), done(_)
divided(%quotient: i64):
  %source: gen<i64, ()> = start @maybe(true, %quotient)
  resume %source, (), done(_), done(0)
done(%result: i64):
  return %result
}

// check: func @divide.._..minus4(%x: i64)
// check: sdiv %x, -4

run @main() => -3
