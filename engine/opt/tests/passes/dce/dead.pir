// passes: dce

class Cell { value: i64 }

func @square(%x: i64) throws i64 -> i64 {
entry:
  %square: i64 = mul %x, %x
  return %square
}

coro @idle(%x: i64) yields i64 {
entry:
  yield %x, done, done
done:
  return
}

// check: func @main
// nextln: entry:
// nextln: jump loop(0)
// nextln: loop(%i: i64):
// nextln: add %i, 1
// nextln: slt
// nextln: branch
// nextln: after:
// nextln: jump done
func @main(%n: i64) -> i64 {
entry:
  %t: token, %start: i64 = begin @idle(%n)
  %cell: Cell = new %start
  end %t
  jump loop(0, %start)
loop(%i: i64, %unused: i64):
  %more_unused: i64 = mul %unused, 3
  %next: i64 = add %i, 1
  %more: bool = slt %next, %n
  branch %more, loop(%next, %more_unused), after
after:
  try @square(%unused), done(_), done(_)
done(%ignored: i64):
  return %i
}

run @main(3) => 2
