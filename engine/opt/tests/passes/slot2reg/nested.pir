// passes: slot2reg
// `$fresh` is written on every path of a trip, so no loop carries it. `$kept` is used in the same
// few blocks, but a read may see an earlier trip of the loop.

// check: outer(%i: i64, %kept$(=[^,]*): i64, %$(=[^,]*): bool):
// check: join(%fresh$(=[^,]*): i64, %kept
func @main() {
  slot $fresh: i64
  slot $kept: i64
entry:
  jump outer(0)
outer(%i: i64):
  jump choose
choose:
  %first: bool = eq %i, 0
  branch %first, yes, no
yes:
  set $fresh, 1
  set $kept, 7
  jump join
no:
  set $fresh, 2
  jump join
join:
  %a: i64 = get $fresh
  %b: i64 = get $kept
  %both: (i64, i64) = make %a, %b
  emit %both
  branch %first, outer(1), done
done:
  return
}

run @main() => () emits [(1, 7), (2, 7)]
