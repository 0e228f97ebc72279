// The two may be equal.

func @main(%x: i64, %y: i64) -> bool {
entry:
  %within: bool = sle %x, %y
  branch %within, test, done
test:
  %less: bool = slt %x, %y
  return %less
done:
  trap above
}

run @main(1, 1) => false
