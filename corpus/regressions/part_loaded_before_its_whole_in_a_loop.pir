// The first load takes its value from the second, round the loop, and the second is forwarded too.
// What stands in for the second must come before the field that is taken out of it.

version 1
config passes forward-loads

struct S1 { a: i16 }

func @main(%1: (S1)) {
entry:
  %2: array<(S1)> = array 0, %1
  %3: &(S1) = index %2, 0
  %4: &S1 = addr %3, 0
  %5: &i16 = addr %4, a
  jump b1
b1:
  %6: i16 = load %5
  %7: S1 = load %4
  jump b1
}

run @main(((0_i16))) => trap bounds emits []
