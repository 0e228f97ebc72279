// The wrapping sum comes first, and proves nothing about the checked one.

func @main(%x: i8, %y: i8) -> i8 {
entry:
  %wrapping: i8 = add %x, %y
  emit %wrapping
  %checked: i8 = checked_add %x, %y
  return %checked
}

run @main(100_i8, 100_i8) => trap overflow
