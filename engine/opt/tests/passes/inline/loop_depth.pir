// passes: inline
// A callee too costly for straight-line code is worth it in a loop.

func @noisy(%x: i64) {
entry:
  emit %x
  emit %x
  emit %x
  emit %x
  emit %x
  emit %x
  emit %x
  emit %x
  return
}

// check: func @main
// check: call @noisy(0)
// not: call
// check: emit
func @main() {
entry:
  call @noisy(0)
  jump again(1)
again(%i: i64):
  call @noisy(%i)
  %next: i64 = add %i, 1
  %more: bool = slt %next, 3
  branch %more, again(%next), done
done:
  return
}

run @main()
