// The join is reached whether the condition holds or not.

func @main(%c: bool) -> bool {
entry:
  branch %c, join, other
other:
  emit 1
  jump join
join:
  return %c
}

run @main(false) => false
