// level: O2
// Dissolving a generator that starts itself at a larger type brings ever deeper types into its
// consumer. They get no instances: with two such starts there would be exponentially many.

class Cell<T> { value: T }

gen @grow<T>(%fuel: i64, %x: T) yields i64 {
entry:
  %more: bool = sgt %fuel, 0
  branch %more, deeper, done
deeper:
  %less: i64 = sub %fuel, 1
  %cell: Cell<T> = new %x
  %inner: gen<i64, ()> = start @grow<Cell<T>>(%less, %cell)
  resume %inner, (), done, done
done:
  yield 0, finish
finish:
  return
}

func @main(%fuel: i64) -> i64 {
entry:
  %g: gen<i64, ()> = start @grow<i64>(%fuel, 7)
  resume %g, (), got(_), got(-1)
got(%x: i64):
  return %x
}
// check: func @main
// not: @grow..Cell..Cell..Cell

run @main(3) => 0
