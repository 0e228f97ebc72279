// The callee is wanted again after it has been inlined once.
config cache inflate

inline func @double(%x: i64) -> i64 {
entry:
  %doubled: i64 = add %x, %x
  return %doubled
}

func @first(%x: i64) -> i64 {
entry:
  %result: i64 = call @double(%x)
  return %result
}

func @second(%x: i64) -> i64 {
entry:
  %result: i64 = call @double(%x)
  return %result
}

run @first(1) => 2
run @second(2) => 4
