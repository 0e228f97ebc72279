// `@pick<T>` calls its own instance at `i8`, of which it knows only what it knows of itself: that
// it returns a closure of `@identity<T>`. For the instance, that `T` is `i8`.

version 1
config passes specialize sccp

func @identity<T>(%x: T) -> T {
entry:
  return %x
}

func @pick<T>(%again: bool) -> fn(T) -> T {
entry:
  branch %again, recurse, done
recurse:
  %narrow: fn(i8) -> i8 = call @pick<i8>(false)
  %seven: i8 = call %narrow(7_i8)
  emit %seven
  jump done
done:
  %own: fn(T) -> T = closure @identity<T>()
  return %own
}

func @main(%again: bool) -> i64 {
entry:
  %wide: fn(i64) -> i64 = call @pick<i64>(%again)
  %result: i64 = call %wide(1000)
  return %result
}

run @main(true) => 1000 emits [7_i8]
