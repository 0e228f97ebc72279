// A rule for `select %c, true, false` must not match the integers 1 and 0, or all ones and 0.

func @flags(%c: bool) -> (i64, i32, i8) {
entry:
  %set: i64 = select %c, 1, 0
  %clear: i32 = select %c, 0_i32, 1_i32
  %mask: i8 = select %c, -1_i8, 0_i8
  %all: (i64, i32, i8) = make %set, %clear, %mask
  return %all
}

run @flags(true) => (1, 0_i32, -1_i8) emits []
run @flags(false) => (0, 1_i32, 0_i8) emits []
