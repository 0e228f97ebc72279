// bench size: 10
// bench result: 5
func @halve(%n: i64) -> i64 {
entry:
  %half: i64 = sdiv %n, 2
  return %half
}

run @halve(84) => 42
