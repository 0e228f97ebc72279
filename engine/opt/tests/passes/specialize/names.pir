// passes: specialize
// An instance never takes a name that the source has.

func @f<T>() -> i64 {
entry:
  return 1
}

func @f..i8() -> i64 {
entry:
  return 2
}

// check: func @main
// check: call @f...i8()
func @main() -> i64 {
entry:
  %result: i64 = call @f<i8>()
  return %result
}

run @main() => 1
