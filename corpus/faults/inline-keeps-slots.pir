// The slot is still a slot when its function is inlined into a loop.
config passes inline

inline func @remember(%keep: bool) {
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
