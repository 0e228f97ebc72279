// 2^60 + 2^36 + 1 is just above the middle between two f32s. As an f64 it is the middle itself.

func @main(%x: i64) -> f32 {
entry:
  %near: f32 = itof %x
  return %near
}

run @main(0x1000001000000001) => 1.1529216e18_f32
