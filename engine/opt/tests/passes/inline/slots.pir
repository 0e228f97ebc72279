// passes: inline
// The callee's slots are unset each time round the caller's loop.

func @remember(%keep: bool) {
  slot $seen: bool
entry:
  branch %keep, keep, report
keep:
  set $seen, true
  jump report
report:
  %was: bool = isset $seen
  emit %was
  return
}

// check: func @main
// not: call
// check: unset
func @main() {
entry:
  jump again(true)
again(%first: bool):
  call @remember(%first)
  branch %first, again(false), done
done:
  return
}

run @main() => () emits [true, false]
