// level: O2
// A closure that is made at the site pays for the callee, and is then inlined in its turn.

func @scale(%by: i64, %x: i64) -> i64 {
entry:
  %scaled: i64 = mul %by, %x
  return %scaled
}

nospecialize func @apply(%f: fn(i64) -> i64, %x: i64) -> i64 {
entry:
  emit %x
  emit %x
  emit %x
  emit %x
  emit %x
  emit %x
  emit %x
  emit %x
  %result: i64 = call %f(%x)
  return %result
}

// check: func @known
// not: call
// check: mul
func @known(%by: i64, %x: i64) -> i64 {
entry:
  %f: fn(i64) -> i64 = closure @scale(%by)
  %result: i64 = call @apply(%f, %x)
  return %result
}

// check: func @hidden
// check: call @apply(
func @hidden(%by: i64, %x: i64) -> i64 {
entry:
  %made: fn(i64) -> i64 = closure @scale(%by)
  %f: fn(i64) -> i64 = opaque %made
  %result: i64 = call @apply(%f, %x)
  return %result
}

run @known(3, 4) => 12
run @hidden(3, 4) => 12
