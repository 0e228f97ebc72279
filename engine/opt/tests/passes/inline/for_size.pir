// level: Os
// For size, a callee is taken only if it is no larger than its call, or is marked.

func @tiny(%x: i64) {
entry:
  emit %x
  return
}

func @small(%x: i64) {
entry:
  emit %x
  emit %x
  emit %x
  return
}

inline func @marked(%x: i64) {
entry:
  emit %x
  emit %x
  emit %x
  return
}

// check: func @main
// not: call
// check: emit
// nextln: call @small(
// not: call
// check: return
func @main(%x: i64) {
entry:
  call @tiny(%x)
  call @small(%x)
  call @marked(%x)
  return
}

run @main(1)
