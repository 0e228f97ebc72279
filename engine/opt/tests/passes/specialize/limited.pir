// level: O2
// A counter and a growing type each get one instance, which goes on to the general body.

func @count(%n: i64) {
entry:
  emit %n
  %more: bool = sgt %n, 0
  branch %more, again, done
again:
  %less: i64 = sub %n, 1
  call @count(%less)
  jump done
done:
  return
}

func @nest<T>(%x: T, %n: i64) {
entry:
  %more: bool = sgt %n, 0
  branch %more, again, done
again:
  %less: i64 = sub %n, 1
  %pair: (T, T) = make %x, %x
  call @nest<(T, T)>(%pair, %less)
  emit %n
  jump done
done:
  return
}

// check: func @main
func @main(%n: i64) {
entry:
  call @count(5)
  call @nest<i8>(1_i8, %n)
  return
}

// not: func @count..4
// not: func @nest..2tuple
// check: func @count..5()
// check: call @count(4)
// check: func @nest..i8(
// check: call @nest<(i8, i8)>(
// not: func

run @main(2) => () emits [5, 4, 3, 2, 1, 0, 1, 2]
