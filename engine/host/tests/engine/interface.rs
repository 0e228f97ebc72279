//! Compiling on demand and ahead, worlds, counts, observers and bad requests.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cranelift_entity::EntityRef;
use proofload_engine::{Collector, Error};
use proofload_ir::{Callee, Exit, FuncId, Type};
use proofload_opt::{Level, Observer, PassEvent, Stopped};

use crate::{Harness, numbers, returns};

const BRANCHES: &str = "
    noinline func @left() -> i64 {
    entry:
      %one: i64 = opaque 1
      return %one
    }
    noinline func @right() -> i64 {
    entry:
      %two: i64 = opaque 2
      return %two
    }
    func @main(%which: i64) -> i64 {
    entry:
      switch %which, right, 0: left
    left:
      %l: i64 = call @left()
      return %l
    right:
      %r: i64 = call @right()
      return %r
    }
    redefine noinline func @left() -> i64 {
    entry:
      return 10
    }";

/// Refuses, or panics at, whatever is done to `@right`.
struct Objector {
    panics: bool,
}

impl Observer for Objector {
    fn after_pass(&mut self, event: &PassEvent) -> Result<(), Stopped> {
        assert!(!self.panics || &*event.function.name != "right", "the observer panics");
        if &*event.function.name == "right" { Err(Stopped) } else { Ok(()) }
    }
}

#[test]
fn a_function_is_compiled_when_it_is_first_reached() {
    let mut harness = Harness::new(BRANCHES, Level::O0);
    let compiled =
        [0, 0, 1].map(|which| (harness.exit(&[which]), harness.engine.totals().functions));
    assert_eq!(compiled, [(returns(1), 2), (returns(1), 2), (returns(2), 3)]);
}

#[test]
fn after_compiling_ahead_a_run_compiles_nothing_under_either_collector() {
    let mut harness = Harness::new(BRANCHES, Level::O0);
    harness.engine.compile(harness.callee("main"), &mut ()).unwrap();
    let ahead = harness.engine.totals();
    assert_eq!(harness.exit(&[0]), returns(1));
    harness.engine.set_collector(Collector::Stress);
    assert_eq!(harness.exit(&[1]), returns(2));
    assert_eq!((ahead.functions, ahead), (3, harness.engine.totals()));
}

#[test]
fn compiling_ahead_ends_on_polymorphic_recursion() {
    let source = "
        func @grow<T>() {
        entry:
          call @grow<(T, i8)>()
          call @grow<(T, i16)>()
          return
        }
        func @main() {
        entry:
          call @grow<i8>()
          return
        }";
    let mut harness = Harness::new(source, Level::O0);
    harness.engine.compile(harness.callee("main"), &mut ()).unwrap();
    assert!(harness.engine.totals().functions < 20);
    assert_eq!(harness.exit(&[]), Exit::Limit);
}

#[test]
fn a_redefinition_reaches_callers_without_recompiling_them() {
    let mut harness = Harness::new(BRANCHES, Level::O0);
    harness.engine.compile(harness.callee("main"), &mut ()).unwrap();
    harness.redefine();
    assert_eq!([harness.exit(&[0]), harness.exit(&[1])], [returns(10), returns(2)]);
    assert_eq!(harness.engine.totals().functions, 4);
}

#[test]
fn a_redefined_generator_gets_a_frame_of_its_new_size() {
    let source = "
        gen @numbers(%a: i64, %b: i64) yields i64 {
        entry:
          yield %a, done
        done:
          return
        }
        func @main() -> i64 {
        entry:
          %g: gen<i64, ()> = start @numbers(1, 2)
          resume %g, (), done(_), done(0)
        done(%first: i64):
          return %first
        }
        redefine gen @numbers(%a: i64, %b: i64) yields i64 {
        entry:
          %sum: i64 = add %a, %b
          yield %sum, done
        done:
          return
        }";
    let mut harness = Harness::new(source, Level::O0);
    assert_eq!(harness.exit(&[]), returns(1));
    harness.redefine();
    assert_eq!(harness.exit(&[]), returns(3));
}

#[test]
fn a_frame_holds_only_what_is_live_across_a_yield() {
    // The array is dead by the yield, so a thousand suspended frames keep no array alive.
    let source = "
        enum Held { none, some(gen<i64, ()>) }
        gen @once() yields i64 {
        entry:
          %bulk: array<i64> = array 10000, 0
          %length: i64 = len %bulk
          yield %length, again
        again:
          yield %length, again
        }
        func @main() -> i64 {
        entry:
          %none: Held = variant none
          %all: array<Held> = array 1000, %none
          jump next(0)
        next(%i: i64):
          %g: gen<i64, ()> = start @once()
          %held: Held = variant some(%g)
          %p: &Held = index %all, %i
          store %p, %held
          %after: i64 = add %i, 1
          resume %g, (), test, test
        test:
          %more: bool = slt %after, 1000
          branch %more, next(%after), done
        done:
          return %after
        }";
    let mut harness = Harness::new(source, Level::O0);
    harness.limits.heap = 1 << 20;
    assert_eq!(harness.exit(&[]), returns(1000));
}

#[test]
fn each_kind_of_thing_is_counted() {
    let source = "
        class Empty {}
        func @first(%x: i64) -> i64 {
        entry:
          return %x
        }
        coro @lend() yields () {
        entry:
          yield (), done, done
        done:
          return
        }
        func @main() -> i64 {
        entry:
          %object: Empty = new
          %array: array<i8> = array 0, 0_i8
          %t: token, %unit: () = begin @lend()
          end %t
          %closure: fn() -> i64 = closure @first(1)
          call @first(2)
          %result: i64 = call %closure()
          return %result
        }";
    let mut harness = Harness::new(source, Level::O0);
    for _ in 0..2 {
        let stats = harness.run(&[]).stats;
        assert_eq!((stats.allocations, stats.objects, stats.frames, stats.calls), (4, 2, 1, 2));
    }
}

#[test]
fn an_engine_outlives_an_observer_that_refuses_or_panics_in_mid_run() {
    let mut harness = Harness::new(BRANCHES, Level::O0);
    let main = harness.callee("main");
    let mut run = |panics| {
        harness.engine.run_observed(main, &numbers(&[1]), &harness.limits, &mut Objector { panics })
    };
    assert_eq!(run(false), Err(Error::Stopped(Stopped)));
    assert!(catch_unwind(AssertUnwindSafe(|| run(true))).is_err());
    assert_eq!(harness.exit(&[1]), returns(2));
}

#[test]
fn bad_requests_are_errors() {
    let mut harness = Harness::new(BRANCHES, Level::O2);
    let (main, left, limits) = (harness.callee("main"), harness.callee("left"), harness.limits);
    let missing = Callee::from(FuncId::new(3));
    let generic = Callee { type_args: harness.program.types.intern_list(&[Type::I8]), ..main };
    let engine = &mut harness.engine;
    let errors = [
        engine.run(main, &[], &limits).err(),
        engine.run(main, &[true.into()], &limits).err(),
        engine.run(missing, &[], &limits).err(),
        engine.compile(missing, &mut ()).err(),
        engine.compile(generic, &mut ()).err(),
        engine.redefine(left.func, harness.program.funcs[main.func].clone()).err(),
    ];
    for error in errors {
        assert!(matches!(error, Some(Error::IllFormed(_))), "{error:?}");
    }
    assert_eq!(harness.exit(&[0]), returns(1));
}

#[test]
fn a_listing_shows_both_forms_of_the_code() {
    let mut harness = Harness::new(BRANCHES, Level::O0);
    let listing = harness.engine.listing(harness.callee("main")).unwrap().unwrap();
    assert!(listing.clif.contains("call_indirect"), "{}", listing.clif);
    assert!(listing.assembly.contains("ret"), "{}", listing.assembly);
}
