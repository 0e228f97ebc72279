// The part is built on every run, but only a failing run may allocate.

struct Range { start: i64, stop: i64 }
class Failure { at: Range }

noinline func @measure(%x: i64) -> i64 {
entry:
  emit %x
  return %x
}

noinline func @checked(%x: i64) throws Failure -> i64 {
entry:
  %m: i64 = call @measure(%x)
  %at: Range = make 0, %m
  %fine: bool = sge %m, 0
  branch %fine, pass, fail
pass:
  return %m
fail:
  %failure: Failure = new %at
  throw %failure
}

func @main(%x: i64) -> i64 {
entry:
  try @checked(%x), done(_), done(0)
done(%result: i64):
  return %result
}

run @main(5) => 5 emits [5]
run @main(-5) => 0 emits [-5]
