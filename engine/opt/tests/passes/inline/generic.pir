// passes: inline
// A generic callee goes into a generic caller, with the type arguments of its own calls put in.

noinline func @fail<E>(%error: E) throws E {
entry:
  throw %error
}

func @through<A, B>(%a: A, %b: B) -> (B, A) {
entry:
  %pair: (B, A) = make %b, %a
  try @fail<(B, A)>(%pair), done(%pair), done(_)
done(%result: (B, A)):
  return %result
}

// check: func @main<T>
// not: call
// check: try @fail<(T, i8)>
nospecialize func @main<T>(%x: T) -> (T, i8) {
entry:
  %pair: (T, i8) = call @through<i8, T>(1_i8, %x)
  return %pair
}

run @main<f64>(2.5) => (2.5, 1_i8)
