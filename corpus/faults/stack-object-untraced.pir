// The holder does not escape, so it goes on the stack; only it keeps the box alive.

class Box { value: i64 }
class Holder { box: Box }

noinline func @boxed(%x: i64) -> Box {
entry:
  %box: Box = new %x
  %hidden: Box = opaque %box
  return %hidden
}

noinline func @read_later(%holder: Holder) -> bool {
entry:
  %other: Box = call @boxed(0)
  %p: &Box = addr %holder, box
  %box: Box = load %p
  %same: bool = same %box, %other
  return %same
}

func @main(%x: i64) -> bool {
entry:
  %box: Box = call @boxed(%x)
  %holder: Holder = new %box
  %same: bool = call @read_later(%holder)
  return %same
}

run @main(5) => false
