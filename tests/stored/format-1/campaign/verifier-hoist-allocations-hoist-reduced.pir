// signature: verifier:hoist-allocations:hoist
//
// the pass `hoist-allocations` left @main ill formed
// error[use-before-def]: `%2` is used where it may not be defined yet
//  --> @main:3:3
//   |
// 3 |   %1: &(i64) = addr %2, a
//   |   ^^^^^^^^^^^^^^^^^^^^^^^ used here
//   |
//  ::: @main:6:3
//   |
// 6 |   %2: C1 = alloc
//   |   -------------- defined here
//
// before and after `hoist-allocations`:
//  func @main() {
//  entry:
// -  %1: (i64) = make 0
// -  %2: C1 = new %1
// +  %1: &(i64) = addr %2, a
// +  %3: &i64 = addr %1, 0
// +  store %3, 0
// +  %2: C1 = alloc
//    return
//  }
//
// rewrites needed: main/hoist-allocations/0/hoist/1
// blamed: the pass `hoist-allocations`, in its rewrite `hoist`
// reduced: from 102 instructions to 3
// case: 25 of seed 1
// found by: Proofload 0.1.0
// replay: proofload check campaign/verifier-hoist-allocations-hoist-reduced.pir

version 1
config passes hoist-allocations
config plant hoist-before-def

class C1 { a: (i64) }

func @main() {
entry:
  %1: (i64) = make 0
  %2: C1 = new %1
  return
}

run @main() => () emits []
