// passes: forward-loads
// The values from before the loop and from the last trip meet in a parameter.
// not: load

global @total: i64 = 0

func @main(%n: i64) -> i64 {
entry:
  %p: &i64 = global @total
  store %p, 100
  jump loop(0)
loop(%i: i64):
  %old: i64 = load %p
  %more: bool = slt %i, %n
  branch %more, body, done
body:
  %new: i64 = add %old, %i
  store %p, %new
  %next: i64 = add %i, 1
  jump loop(%next)
done:
  %total: i64 = load %p
  return %total
}

run @main(4) => 106
