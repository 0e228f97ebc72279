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

run @cascade(5) => 40
run @declined(-0.0, 2) => (0.0, -0.0, true, -0.0, 1)
run @declined(nan, 0) => trap divide_by_zero
