// Only a global keeps the box alive.

class Box { value: i64 }
enum Held { none, some(Box) }

global @held: Held = none

func @main(%x: i64) -> i64 {
entry:
  %box: Box = new %x
  %some: Held = variant some(%box)
  %p: &Held = global @held
  store %p, %some
  %other: Box = new 0
  %held: Held = load %p
  match %held, none: done(0), some: read(_)
read(%found: Box):
  %q: &i64 = addr %found, value
  %value: i64 = load %q
  jump done(%value)
done(%result: i64):
  return %result
}

run @main(5) => 5
