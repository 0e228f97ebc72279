// The generator changes the global between two trips of its consumer.

global @count: i64 = 0

gen @counting() yields () {
entry:
  %p: &i64 = global @count
  store %p, 1
  yield (), second
second:
  store %p, 2
  yield (), done
done:
  return
}

func @main() {
entry:
  %started: gen<(), ()> = start @counting()
  %hidden: gen<(), ()> = opaque %started
  %p: &i64 = global @count
  jump next
next:
  resume %hidden, (), body, done
body:
  %count: i64 = load %p
  emit %count
  jump next
done:
  return
}

run @main() => () emits [1, 2]
