// passes: peephole dce

// Each rule leaves something for the next.
// check: func @cascade
// nextln: entry:
// nextln: shl %x, 3
// nextln: return
func @cascade(%x: i64) -> i64 {
entry:
  %a: i64 = add 3, %x
  %b: i64 = sub %a, 3
  %c: i64 = mul 8, %b
  return %c
}

// check: func @declined
// check: fadd %f, 0.0
// check: fmul %f, 0.0
// check: feq %f, %f
// check: fdiv %f, 3.0
// check: sdiv %x, %x
func @declined(%f: f64, %x: i64) -> (f64, f64, bool, f64, i64) {
entry:
  %sum: f64 = fadd %f, 0.0
  %product: f64 = fmul %f, 0.0
  %equal: bool = feq %f, %f
  %third: f64 = fdiv %f, 3.0
  %one: i64 = sdiv %x, %x
  %all: (f64, f64, bool, f64, i64) = make %sum, %product, %equal, %third, %one
  return %all
}

// The rules for `true` and `false` are not about 1 and 0.
// check: func @numbers_are_not_bools
// check: zext %c
// nextln: select %c, 0.0, 1.0
func @numbers_are_not_bools(%c: bool) -> (i64, f64) {
entry:
  %int: i64 = select %c, 1, 0
  %float: f64 = select %c, 0.0, 1.0
  %both: (i64, f64) = make %int, %float
  return %both
}

run @numbers_are_not_bools(true) => (1, 0.0)
run @cascade(5) => 40
run @declined(-0.0, 2) => (0.0, -0.0, true, -0.0, 1)
run @declined(nan, 0) => trap divide_by_zero
