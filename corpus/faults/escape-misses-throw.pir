// A thrown object outlives the function that makes it.

class Failure { code: i64 }

noinline func @fail(%code: i64) throws Failure {
entry:
  %failure: Failure = new %code
  throw %failure
}

func @main(%code: i64) -> i64 {
entry:
  try @fail(%code), fine, first(_)
first(%failure: Failure):
  %other: i64 = add %code, 1
  try @fail(%other), fine, second
second:
  %p: &i64 = addr %failure, code
  %seen: i64 = load %p
  return %seen
fine:
  return 0
}

run @main(7) => 7
