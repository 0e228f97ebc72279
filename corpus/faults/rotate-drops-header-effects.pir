// The loop's test emits, on the first trip too.

func @main(%n: i64) -> i64 {
entry:
  jump test(1)
test(%i: i64):
  emit %i
  %more: bool = slt %i, %n
  branch %more, body, done
body:
  %next: i64 = mul %i, 3
  jump test(%next)
done:
  return %i
}

run @main(5) => 9 emits [1, 3, 9]
