// A slot that was set and then unset holds nothing.

func @main() -> bool {
  slot $x: i64
entry:
  set $x, 1
  unset $x
  %is_set: bool = isset $x
  return %is_set
}

run @main() => false
