// Both edges name one block, with different arguments.

func @main(%c: bool) -> i64 {
entry:
  branch %c, join(1), join(2)
join(%x: i64):
  return %x
}

run @main(false) => 2
