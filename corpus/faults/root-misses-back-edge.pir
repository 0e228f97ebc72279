// `%kept` is read at the top of the loop, so it is still needed at the allocation below.

class Box { value: i64 }

func @main(%rounds: i64) -> i64 {
entry:
  %kept: Box = new 5
  jump read(%rounds)
read(%left: i64):
  %p: &i64 = addr %kept, value
  %value: i64 = load %p
  %more: bool = sgt %left, 0
  branch %more, allocate, done
allocate:
  %other: Box = new 6
  %fewer: i64 = sub %left, 1
  jump read(%fewer)
done:
  return %value
}

run @main(2) => 5
