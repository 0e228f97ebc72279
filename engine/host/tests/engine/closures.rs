//! Native closures made from IR.

use proofload_engine::{Closure, Error};
use proofload_ir::{Data, Limits, Type, TypeList};
use proofload_opt::Level;

use crate::{Harness, numbers, returns};

const SOURCE: &str = "
    class Box<T> { value: T }

    noinline func @offset() -> i64 {
    entry:
      %offset: i64 = opaque 100
      return %offset
    }
    noinline func @unbox<T>(%box: Box<T>) -> T {
    entry:
      %p: &T = addr %box, value
      %value: T = load %p
      return %value
    }
    func @main(%x: i64, %y: i64) -> i64 {
      slot $difference: i64
    entry:
      %difference: i64 = sub %x, %y
      set $difference, %difference
      %kept: i64 = get $difference
      %box: Box<i64> = new %kept
      %value: i64 = call @unbox<i64>(%box)
      %offset: i64 = call @offset()
      %result: i64 = add %value, %offset
      return %result
    }
    redefine func @offset() -> i64 {
    entry:
      return 200
    }";

fn close(harness: &Harness, captures: &[Data]) -> Result<Closure, Error> {
    let main = &harness.program.funcs[harness.callee("main").func];
    harness.engine.closure(main, TypeList::EMPTY, captures)
}

#[test]
fn it_takes_the_parameters_that_were_not_captured() {
    let harness = Harness::new(SOURCE, Level::O2);
    let all = numbers(&[9, 2]);
    for captured in 0..=2 {
        let mut closure = close(&harness, &all[..captured]).unwrap();
        assert_eq!(closure.params(), vec![Type::I64; 2 - captured]);
        let execution = closure.call(&all[captured..], &harness.limits).unwrap();
        assert_eq!(execution.outcome.exit, returns(107));
    }
}

#[test]
fn it_keeps_the_world_that_it_was_made_in() {
    let mut harness = Harness::new(SOURCE, Level::O2);
    let before = close(&harness, &numbers(&[9, 2])).unwrap();
    harness.redefine();
    let after = close(&harness, &numbers(&[9, 2])).unwrap();
    let exits = [before, after].map(|mut it| it.call(&[], &harness.limits).unwrap().outcome.exit);
    assert_eq!(exits, [returns(107), returns(207)]);
}

#[test]
fn the_body_after_any_pass_makes_one() {
    let harness = Harness::new(SOURCE, Level::O2);
    let snapshots = harness.engine.snapshots(harness.callee("main")).unwrap();
    assert!(snapshots.len() > 1);
    for snapshot in snapshots {
        let mut closure = snapshot.closure(&numbers(&[9])).unwrap();
        let execution = closure.call(&numbers(&[2]), &Limits::default()).unwrap();
        assert_eq!(execution.outcome.exit, returns(107), "after {}", snapshot.pass());
    }
}

#[test]
fn lowered_ir_from_outside_is_refused() {
    let harness = Harness::new(SOURCE, Level::O2);
    let last = harness.engine.snapshots(harness.callee("main")).unwrap().pop().unwrap();
    let refusal = harness.engine.closure(last.function(), TypeList::EMPTY, &[]);
    assert!(matches!(refusal, Err(Error::IllFormed(_))), "{refusal:?}");
}

#[test]
fn wrong_captures_and_arguments_are_errors() {
    let harness = Harness::new(SOURCE, Level::O2);
    let mut closure = close(&harness, &numbers(&[9])).unwrap();
    let unbox = &harness.program.funcs[harness.callee("unbox").func];
    let errors = [
        close(&harness, &[true.into()]).err(),
        close(&harness, &numbers(&[1, 2, 3])).err(),
        harness.engine.closure(unbox, TypeList::EMPTY, &[]).err(),
        closure.call(&[], &harness.limits).err(),
        closure.call(&[1.5.into()], &harness.limits).err(),
    ];
    for error in errors {
        assert!(matches!(error, Some(Error::IllFormed(_))), "{error:?}");
    }
}
