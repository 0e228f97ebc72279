// The global changes between two calls of its getter.

global @count: i64 = 0

noinline func @read() -> i64 {
entry:
  %p: &i64 = global @count
  %count: i64 = load %p
  return %count
}

func @main() -> i64 {
entry:
  %before: i64 = call @read()
  emit %before
  %p: &i64 = global @count
  store %p, 5
  %after: i64 = call @read()
  return %after
}

run @main() => 5
