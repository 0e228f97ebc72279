// An address of a `T` turns out to be the address of an `i64`.

global @cell: i64 = 0

noinline nospecialize func @overwrite<T>(%number: &i64, %any: &T, %value: T) -> i64 {
entry:
  store %number, 1
  store %any, %value
  %seen: i64 = load %number
  return %seen
}

func @main(%value: i64) -> i64 {
entry:
  %p: &i64 = global @cell
  %seen: i64 = call @overwrite<i64>(%p, %p, %value)
  return %seen
}

run @main(2) => 2
