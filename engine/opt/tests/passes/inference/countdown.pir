// passes: dce
// Recursion ends if it counts down to a floor, but not if the counter can wrap or rise again.

func @even(%n: i64) {
entry:
  %more: bool = sgt %n, 0
  branch %more, again, done
again:
  %less: i64 = sub %n, 1
  call @odd(%less)
  jump done
done:
  return
}

func @odd(%n: i64) {
entry:
  %last: bool = slt %n, 1
  branch %last, done, again
again:
  %less: i64 = add %n, -1
  call @even(%less)
  jump done
done:
  return
}

func @wraps(%n: i8) {
entry:
  %more: bool = sge %n, -127_i8
  branch %more, again, done
again:
  %less: i8 = sub %n, 2_i8
  call @wraps(%less)
  jump done
done:
  return
}

func @up(%n: i64) {
entry:
  %more: i64 = add %n, 1
  call @down(%more)
  return
}

func @down(%n: i64) {
entry:
  %more: bool = sgt %n, 0
  branch %more, again, done
again:
  %less: i64 = sub %n, 1
  call @up(%less)
  jump done
done:
  return
}

// check: func @main
// not: call @even
// check: call @wraps(
// nextln: call @down(
func @main(%n: i64, %narrow: i8) {
entry:
  call @even(%n)
  call @wraps(%narrow)
  call @down(%n)
  return
}

run @main(0, 4_i8) => ()
run @main(0, 5_i8) => limit
run @main(1, 4_i8) => limit
