//! What particular programs reduce to.

use proofload_ir::{Exit, Program};

use crate::search::is_miscompiled;
use crate::{has_all, outcomes, reduced};

#[track_caller]
fn assert_reduces(text: &str, fails: impl Fn(&Program) -> bool, expected: &str) {
    let small = reduced(&text.parse().unwrap(), fails).to_string();
    assert_eq!(small.strip_prefix("version 1\n").unwrap().trim(), expected.trim(), "\n{small}");
}

#[test]
fn fields_variants_type_parameters_attributes_and_config_lines_go() {
    let text = "
config level O1
config passes inline gvn dce
enum Shape<T> { point, circle(T), square((T, T)) }
class Node<T, U> { id: i32, shape: Shape<T>, extra: U }
global @unused: i64 = 7
noinline nospecialize func @pair<T>(%x: T, %y: i8) -> bool {
entry:
  %s: Shape<T> = variant circle(%x)
  %a: Node<T, i8> = new 5_i32, %s, %y
  %b: Node<T, i8> = new 6_i32, %s, 9_i8
  %same: bool = same %a, %b
  return %same
}
run @pair<f64>(1.5, 3_i8)";
    let expected = "
config passes gvn

class C1 {}

func @f1() -> bool {
entry:
  %1: C1 = new
  %2: bool = same %1, %1
  return %2
}";
    assert_reduces(text, has_all(&["= same", "gvn"]), expected);
}

#[test]
fn calls_are_inlined_and_inputs_shrink() {
    let text = "
func @square(%x: i64) -> i64 {
entry:
  %y: i64 = checked_mul %x, %x
  return %y
}
func @twice(%x: i64, %unused: f32) -> i64 {
entry:
  %y: i64 = call @square(%x)
  %z: i64 = call @square(%y)
  return %z
}
run @twice(1, 0.5_f32)
run @twice(123456789, 0.5_f32)";
    let overflows = |program: &Program| {
        outcomes(program).iter().any(|outcome| outcome.exit == Exit::Trap("overflow".into()))
    };
    let small = reduced(&text.parse().unwrap(), overflows);
    assert_eq!((small.size(), small.funcs.len(), small.steps.len()), (2, 1, 1), "{small}");
}

const SPIN: &str = "
func @spin(%n: i64) {
entry:
  jump head(0)
head(%i: i64):
  %next: i64 = add %i, 2
  %done: bool = eq %next, %n
  branch %done, out, head(%next)
out:
  return
}";

#[test]
fn a_run_that_ended_never_becomes_a_long_one() {
    let program = format!("{SPIN}\nrun @spin(10)").parse().unwrap();
    reduced(&program, |candidate| {
        assert!(
            outcomes(candidate).iter().all(|outcome| outcome.exit != Exit::Limit),
            "{candidate}"
        );
        has_all(&["branch", "run"])(candidate)
    });
}

#[test]
fn a_run_that_expects_a_limit_stays_endless() {
    let program = format!("{SPIN}\nrun @spin(7) => limit").parse().unwrap();
    let small = reduced(&program, has_all(&["=> limit"]));
    assert_eq!(small.size(), 2, "{small}");
    // Another step or goal might make the loop merely long.
    let looped = reduced(&program, |candidate| {
        has_all(&["=> limit", "branch %done, out, head(%next)", "= eq %next", "add %i"])(candidate)
    });
    assert!(
        looped.to_string().contains("add %i, 2") && looped.to_string().contains('7'),
        "{looped}"
    );
}

#[test]
fn a_loop_that_goes_wrong_only_on_its_last_trip_is_cut_to_that() {
    let text = "
func @count() {
entry:
  jump head(2, 0)
head(%left: i64, %bits: i64):
  %more: bool = sgt %left, 0
  branch %more, trip, done
trip:
  %fewer: i64 = sub %left, 1
  %flipped: i64 = xor %bits, 1
  jump head(%fewer, %flipped)
done:
  emit %bits
  return
}
run @count()";
    assert_eq!(reduced(&text.parse().unwrap(), is_miscompiled).size(), 2);
}
