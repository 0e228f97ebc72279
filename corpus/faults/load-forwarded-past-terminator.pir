// A callee that is reached by `try` writes to a global.

global @cell: i64 = 0

noinline func @fill(%value: i64) throws i64 {
entry:
  %p: &i64 = global @cell
  store %p, %value
  throw %value
}

func @main(%value: i64) -> i64 {
entry:
  %p: &i64 = global @cell
  store %p, 1
  try @fill(%value), done, done
done:
  %seen: i64 = load %p
  return %seen
}

run @main(2) => 2
