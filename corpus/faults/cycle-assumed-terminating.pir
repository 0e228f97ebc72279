// The recursion has no effect but that it never ends.

func @bottomless(%n: i64) {
entry:
  call @bottomless(%n)
  return
}

run @bottomless(0) => limit
