// A closure made from this body takes one argument; the slot is not a parameter.

func @main(%x: i64) -> i64 {
  slot $kept: i64
entry:
  set $kept, %x
  %kept: i64 = get $kept
  return %kept
}

run @main(5) => 5
