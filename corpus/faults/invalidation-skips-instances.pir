// The caller reaches the redefined function only through its instance.

noinline func @announce<T>() {
entry:
  emit 1
  return
}

func @main() {
entry:
  call @announce<i8>()
  return
}

run @main() => () emits [1]

redefine noinline func @announce<T>() {
entry:
  emit 2
  return
}

run @main() => () emits [2]
