// A generator finds itself in a cell, and resumes itself.

class Cell { generator: Held }
enum Held { none, some(gen<i64, ()>) }

gen @inner(%cell: Cell) yields i64 {
entry:
  %p: &Held = addr %cell, generator
  %held: Held = load %p
  %none: Held = variant none
  store %p, %none
  match %held, none: done, some: again(_)
again(%self: gen<i64, ()>):
  resume %self, (), done, done
done:
  return
}

func @main() {
entry:
  %none: Held = variant none
  %cell: Cell = new %none
  %g: gen<i64, ()> = start @inner(%cell)
  %held: Held = variant some(%g)
  %p: &Held = addr %cell, generator
  store %p, %held
  resume %g, (), done, done
done:
  return
}

run @main() => trap reentered
