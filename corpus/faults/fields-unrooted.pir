// Nothing but the allocation of `%outer` still needs `%inner`.

class Box { value: i64 }
class Outer { inner: Box }

func @main(%x: i64) -> i64 {
entry:
  %inner: Box = new %x
  %outer: Outer = new %inner
  %p: &Box = addr %outer, inner
  %box: Box = load %p
  %q: &i64 = addr %box, value
  %value: i64 = load %q
  return %value
}

run @main(5) => 5
