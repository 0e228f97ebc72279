// Closures of two functions, with captures of the same types, meet in a block.

func @plus(%a: i64, %b: i64) -> i64 {
entry:
  %sum: i64 = add %a, %b
  return %sum
}

func @times(%a: i64, %b: i64) -> i64 {
entry:
  %product: i64 = mul %a, %b
  return %product
}

func @main(%adding: bool) -> i64 {
entry:
  %plus: fn(i64) -> i64 = closure @plus(3)
  %times: fn(i64) -> i64 = closure @times(3)
  branch %adding, apply(%plus), other
other:
  emit 0
  jump apply(%times)
apply(%f: fn(i64) -> i64):
  %result: i64 = call %f(5)
  return %result
}

run @main(true) => 8
run @main(false) => 15
