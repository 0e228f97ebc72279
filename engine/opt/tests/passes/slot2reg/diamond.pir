// passes: slot2reg
// A slot that is set on both sides of a branch becomes a parameter of the join.

func @pick(%c: bool) -> i64 {
  slot $x: i64
entry:
  branch %c, yes, no
yes:
  set $x, 1
  jump join
no:
  set $x, 2
  jump join
join:
  %x: i64 = get $x
  return %x
}
// not: slot
// check: jump join(1)
// check: jump join(2)
// not: get

run @pick(true) => 1
run @pick(false) => 2
