// passes: specialize
// Concrete type arguments give one instance, whoever names them. Abstract ones give none, and nor
// does a `nospecialize` callee.

func @same<T>(%x: T) -> T {
entry:
  return %x
}

nospecialize func @general<T>(%x: T) -> T {
entry:
  return %x
}

// check: func @main<T>
// check: call @same..2tuple..i8..bool(
// check: call @same..2tuple..i8..bool(
// check: call @same<T>(
// check: call @general<i8>(
func @main<T>(%pair: (i8, bool), %x: T) -> (i8, bool) {
entry:
  %once: (i8, bool) = call @same<(i8, bool)>(%pair)
  %twice: (i8, bool) = call @same<(i8, bool)>(%once)
  call @same<T>(%x)
  call @general<i8>(1_i8)
  return %twice
}

// check: func @same..2tuple..i8..bool(%x: (i8, bool)) -> (i8, bool)
// not: func

run @main<f32>((1_i8, true), 0.5_f32) => (1_i8, true)
