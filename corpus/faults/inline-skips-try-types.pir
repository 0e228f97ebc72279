// The inlined body has a `try` that names its type parameter.

noinline func @fail<E>(%error: E) throws E {
entry:
  emit 1
  throw %error
}

inline func @caught<T>(%x: T) -> T {
entry:
  try @fail<T>(%x), done(%x), done(_)
done(%result: T):
  return %result
}

func @main(%x: i64) -> i64 {
entry:
  %result: i64 = call @caught<i64>(%x)
  return %result
}

run @main(5) => 5 emits [1]
