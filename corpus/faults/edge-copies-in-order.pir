// An edge swaps two parameters that are too large for registers.

struct Wide { a: i64, b: i64, c: i64, d: i64, e: i64, f: i64, g: i64, h: i64, i: i64, j: i64, k: i64, l: i64, m: i64 }

func @main(%rounds: i64) -> i64 {
entry:
  %one: Wide = make 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
  %two: Wide = make 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
  jump swap(%one, %two, %rounds)
swap(%x: Wide, %y: Wide, %left: i64):
  %more: bool = sgt %left, 0
  %fewer: i64 = sub %left, 1
  branch %more, swap(%y, %x, %fewer), done
done:
  %second: i64 = extract %y, a
  return %second
}

run @main(1) => 1
