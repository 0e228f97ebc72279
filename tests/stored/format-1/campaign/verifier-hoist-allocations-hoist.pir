// signature: verifier:hoist-allocations:hoist
//
// the pass `hoist-allocations` left @f3 ill formed
// error[use-before-def]: `%9` is used where it may not be defined yet
//   --> @f3:4:3
//    |
//  4 |   %7: &S1 = addr %9, m0
//    |   ^^^^^^^^^^^^^^^^^^^^^ used here
//    |
//   ::: @f3:12:3
//    |
// 12 |   %9: C2 = alloc
//    |   -------------- defined here
//
// blamed: the pass `hoist-allocations`, in its rewrite `hoist`
// case: 25 of seed 1
// found by: Proofload 0.1.0
// replay: proofload check campaign/verifier-hoist-allocations-hoist.pir

version 1
config passes dce simplify-cfg slot2reg forward-loads thread-jumps licm dce simplify-cfg inline-coroutines thread-jumps ranges inline-coroutines peephole hoist-allocations
config overrides 65 0 10
config cache inflate
config collector stress
config counting off
config cranelift-level none
config plant hoist-before-def

enum E0 { v0(bool), v1(f64) }
struct S1 { m0: (E0, bool, E0) }
class C2 { m0: S1 }
enum E3<T0> { v0, v1(T0) }
class C4 { m0: E0, m1: (), m2: i32, m3: E3<C4>, m4: S1 }

global @v0: i32 = 2_i32

func @f0(%1: i64, %2: f64, %3: S1, %4: S1, %5: i32) -> i64 {
entry:
  %6: &i32 = global @v0
  %7: i32 = load %6
  %8: bool = call @f1<i64>(%7, 9)
  emit 13
  %9: bool = call @f1<i64>(%7, 9)
  %10: i32 = load %6
  %11: f64 = fdiv -2.0, %2
  %12: f64 = fabs %11
  %13: f64 = fneg %12
  %14: f64 = fneg %13
  %15: f64 = fneg %2
  %16: f64 = fsub -0.0, %15
  %17: E0 = variant v0(%8)
  %18: (E0, bool, E0) = make %17, %8, %17
  %19: S1 = insert %4, m0, %18
  %20: S1 = insert %19, m0, %18
  %21: (E0, bool, E0) = extract %20, m0
  emit %9
  emit %10
  emit %16
  emit %20
  emit %21
  return 9223372036854775807
}

func @f1<T0>(%1: i32, %2: T0) -> bool {
entry:
  %3: i64 = zext %1
  %4: i64 = sub %3, 9223372036854775807
  %5: i32 = trunc %3
  %6: i64 = sext %5
  %7: bool = sle %6, 2
  %8: bool = ugt %6, 2
  %9: bool = ne %7, %8
  %10: i64 = zext %9
  %11: i64 = add %4, %10
  return %7
}

inline func @f2() {
entry:
  %1: &i32 = global @v0
  %2: i32 = load %1
  emit %2
  return
}

func @f3<T0, T1>(%1: T0, %2: T0, %3: T0, %4: T1, %5: T0) {
entry:
  return
}

run @f0(-9223372036854775808, 5e-324, ((v1(96.71428571428571), false, v1(1.0))), ((v1(-1.7976931348623157e308), true, v0(true))), 31_i32) => 9223372036854775807 emits [13, true, 2_i32, 5e-324, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(10, -1.1754943508222875e-38, ((v0(false), true, v0(true))), ((v1(0.0), true, v1(-1.0))), -1_i32) => 9223372036854775807 emits [13, true, 2_i32, -1.1754943508222875e-38, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(64, -1.8152195169651207e-9, ((v1(-2.2250738585072014e-308), false, v1(0.0))), ((v1(1.5), false, v0(false))), 8_i32) => 9223372036854775807 emits [13, true, 2_i32, -1.8152195169651207e-9, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(63, 0.0, ((v0(true), true, v0(true))), ((v1(-2.4883387906974428e197), false, v1(-2.0))), 1913734628_i32) => 9223372036854775807 emits [13, true, 2_i32, 0.0, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(3, nan, ((v0(true), true, v0(true))), ((v1(2147483648.0), true, v0(false))), 1_i32) => 9223372036854775807 emits [13, true, 2_i32, nan, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(4407422412621141805, 2.0, ((v0(true), true, v0(true))), ((v0(false), true, v1(125.875))), 0_i32) => 9223372036854775807 emits [13, true, 2_i32, 2.0, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(-3, -0.0, ((v1(nan), false, v0(false))), ((v0(true), false, v1(0.0))), 174754454_i32) => 9223372036854775807 emits [13, true, 2_i32, -0.0, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(-9223372036854775808, -0.0, ((v0(false), false, v1(0.0))), ((v0(false), false, v1(0.0))), 8_i32) => 9223372036854775807 emits [13, true, 2_i32, -0.0, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(3, 860.0, ((v0(true), true, v0(false))), ((v0(false), false, v1(-318.42857142857144))), 4194304_i32) => 9223372036854775807 emits [13, true, 2_i32, 860.0, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(-9223372036854775808, 2.0, ((v0(false), false, v0(false))), ((v0(true), false, v0(false))), 19_i32) => 9223372036854775807 emits [13, true, 2_i32, 2.0, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f2() => () emits [2_i32]
run @f0(3, 128.0, ((v0(true), false, v0(false))), ((v1(-1.5), true, v0(true))), 0_i32) => 9223372036854775807 emits [13, true, 2_i32, 128.0, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(2, 2.0, ((v1(0.0), true, v0(true))), ((v0(false), false, v0(true))), -1_i32) => 9223372036854775807 emits [13, true, 2_i32, 2.0, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f1<i64>(10_i32, -5434108289328029104) => false emits []
run @f2() => () emits [2_i32]

redefine func @f1<T0>(%1: i32, %2: T0) -> bool {
entry:
  %3: f64 = itof %1
  %4: fn(T0, f64) -> () = closure @f3<f64, T0>(%3, %3, %3)
  call %4(%2, -0.0)
  %5: i32 = ftoi %3
  %6: f64 = itof %5
  %7: f64 = fadd %6, nan
  %8: f64 = fadd %3, %7
  %9: f64 = fneg %3
  %10: f64 = fdiv %9, -1.0
  %11: i64 = bits %8
  %12: i64 = bits %10
  %13: i64 = xor %11, %12
  %14: i32 = and %5, 4_i32
  %15: bool = eq %14, 0_i32
  return %15
}

redefine func @f3<T0, T1>(%1: T0, %2: T0, %3: T0, %4: T1, %5: T0) {
entry:
  %6: E0 = variant v0(false)
  %7: (E0, bool, E0) = make %6, true, %6
  %8: S1 = make %7
  %9: C2 = new %8
  %10: bool = ne 2, -1
  %11: C2 = select %10, %9, %9
  %12: &S1 = addr %11, m0
  %13: &(E0, bool, E0) = addr %12, m0
  %14: &E0 = addr %13, 0
  store %14, %6
  %15: &S1 = addr %9, m0
  %16: S1 = load %15
  emit %16
  %17: &S1 = addr %11, m0
  %18: S1 = load %17
  emit %18
  return
}

run @f0(-1, nan, ((v1(0.0), true, v0(false))), ((v0(false), false, v1(nan))), 8_i32) => 9223372036854775807 emits [((v0(false), true, v0(false))), ((v0(false), true, v0(false))), 13, ((v0(false), true, v0(false))), ((v0(false), true, v0(false))), true, 2_i32, nan, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(2, 2399.0, ((v0(false), true, v0(true))), ((v0(true), true, v0(true))), -65_i32) => 9223372036854775807 emits [((v0(false), true, v0(false))), ((v0(false), true, v0(false))), 13, ((v0(false), true, v0(false))), ((v0(false), true, v0(false))), true, 2_i32, 2399.0, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(2, 2.0, ((v1(-2.0), false, v1(nan))), ((v1(3.5676220599912375e68), true, v1(-0.0))), -2147483648_i32) => 9223372036854775807 emits [((v0(false), true, v0(false))), ((v0(false), true, v0(false))), 13, ((v0(false), true, v0(false))), ((v0(false), true, v0(false))), true, 2_i32, 2.0, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f0(9223372036854775807, -2.0, ((v1(-0.0), false, v1(134.0))), ((v1(-447.75), false, v0(false))), 3_i32) => 9223372036854775807 emits [((v0(false), true, v0(false))), ((v0(false), true, v0(false))), 13, ((v0(false), true, v0(false))), ((v0(false), true, v0(false))), true, 2_i32, -2.0, ((v0(true), true, v0(true))), (v0(true), true, v0(true))]
run @f2() => () emits [2_i32]
run @f1<i64>(-1441072043_i32, -1) => false emits [((v0(false), true, v0(false))), ((v0(false), true, v0(false)))]
run @f2() => () emits [2_i32]
run @f2() => () emits [2_i32]

redefine func @f3<T0, T1>(%1: T0, %2: T0, %3: T0, %4: T1, %5: T0) {
entry:
  return
}

redefine func @f0(%1: i64, %2: f64, %3: S1, %4: S1, %5: i32) -> i64 {
  slot $s1: i64
entry:
  %6: (E0, bool, E0) = extract %4, m0
  %7: E0 = extract %6, 2
  %8: E0 = variant v1(%2)
  %9: (E0, bool, E0) = insert %6, 2, %8
  %10: S1 = insert %4, m0, %9
  %11: (E0, bool, E0) = extract %10, m0
  %12: i64 = and %1, 3
  jump b1(0)
b1(%13: i64):
  %14: bool = ne %13, %12
  branch %14, b3, b2
b2:
  emit %7
  emit %11
  return 63
b3:
  %15: i64 = add %13, 1
  %16: i64 = udiv 9223372036854775806, %12
  set $s1, %16
  %17: i64 = get $s1
  emit %17
  jump b1(%15)
}

run @f0(1, -0.0, ((v0(true), true, v1(-0.0))), ((v1(nan), false, v1(-0.0))), 63_i32) => 63 emits [9223372036854775806, v1(-0.0), (v1(nan), false, v1(-0.0))]
run @f1<E0>(6_i32, v0(false)) => false emits []
run @f0(-1, 21.25, ((v0(true), true, v1(nan))), ((v1(3.3787098009180995e148), true, v0(true))), 0_i32) => 63 emits [3074457345618258602, 3074457345618258602, 3074457345618258602, v0(true), (v1(3.3787098009180995e148), true, v1(21.25))]
run @f0(-1, 226.71428571428572, ((v0(false), true, v1(-1775.0))), ((v0(true), false, v1(32768.0))), -1_i32) => 63 emits [3074457345618258602, 3074457345618258602, 3074457345618258602, v1(32768.0), (v0(true), false, v1(226.71428571428572))]
run @f2() => () emits [2_i32]

redefine func @f1<T0>(%1: i32, %2: T0) -> bool {
entry:
  %3: &i32 = global @v0
  %4: i32 = load %3
  %5: i32 = load %3
  %6: &i32 = global @v0
  %7: i32 = load %6
  %8: i64 = zext %7
  %9: i64 = rotr %8, 9223372036854775807
  %10: i64 = shl %9, %9
  emit %4
  emit %5
  emit %10
  return true
}

run @f1<i32>(1852271963_i32, 0_i32) => true emits [2_i32, 2_i32, 64]
run @f0(129, 1254.0, ((v0(true), false, v0(false))), ((v0(false), false, v1(-1.457080955595335e143))), 1_i32) => 63 emits [9223372036854775806, v1(-1.457080955595335e143), (v0(false), false, v1(1254.0))]
run @f0(65, 2.0, ((v0(true), false, v0(false))), ((v1(-125.14285714285714), true, v1(0.0))), -2147483648_i32) => 63 emits [9223372036854775806, v1(0.0), (v1(-125.14285714285714), true, v1(2.0))]
run @f0(2, nan, ((v0(true), false, v1(nan))), ((v0(false), false, v0(true))), -1_i32) => 63 emits [4611686018427387903, 4611686018427387903, v0(true), (v0(false), false, v1(nan))]
run @f2() => () emits [2_i32]
run @f2() => () emits [2_i32]
