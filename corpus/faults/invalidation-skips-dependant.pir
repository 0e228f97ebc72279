// Two functions have inlined the one that is redefined.

func @unit() -> i64 {
entry:
  return 1
}

func @first() -> i64 {
entry:
  %unit: i64 = call @unit()
  return %unit
}

func @second() -> i64 {
entry:
  %unit: i64 = call @unit()
  return %unit
}

run @first() => 1
run @second() => 1

redefine func @unit() -> i64 {
entry:
  return 2
}

run @first() => 2
run @second() => 2
