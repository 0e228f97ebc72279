// A generator is resumed again after it has returned.

gen @once() yields i64 {
entry:
  yield 7, last
last:
  emit 1
  return
}

func @main() {
entry:
  %g: gen<i64, ()> = start @once()
  resume %g, (), second, second
second:
  resume %g, (), third, third
third:
  resume %g, (), done, done
done:
  return
}

run @main() => () emits [1]
