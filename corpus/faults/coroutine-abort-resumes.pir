// The two second halves of a coroutine differ.

coro @scope() yields () {
entry:
  yield (), resumed, aborted
resumed:
  emit 1
  return
aborted:
  emit 2
  return
}

func @main() {
entry:
  %t: token, %nothing: () = begin @scope()
  abort %t
  return
}

run @main() => () emits [2]
