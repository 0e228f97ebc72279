//! Embedding the engine: parse a program, call it, redefine a function, and make a closure.
//!
//! `cargo run --example embed`

use std::error::Error;
use std::sync::Arc;

use proofload::engine::{Engine, Options};
use proofload::ir::{
    BinaryOp, Builder, Control, Data, Exit, Function, Limits, Terminator, TypeList,
};

const PROGRAM: &str = "
func @combine(%a: i64, %b: i64) -> i64 {
entry:
  %sum: i64 = add %a, %b
  return %sum
}

func @twice(%x: i64) -> i64 {
entry:
  %result: i64 = call @combine(%x, %x)
  return %result
}";

fn main() -> Result<(), Box<dyn Error>> {
    let program = proofload::load(PROGRAM)?;
    let find = |name| program.find_func(name).ok_or("no such function");
    let (combine, twice) = (find("combine")?, find("twice")?);
    let (mut engine, limits) = (Engine::new(&program, Options::default())?, Limits::default());
    let (seven, returns) = ([Data::from(7_i64)], |value: i64| Exit::Return(value.into()));
    assert_eq!(engine.run(twice.into(), &seven, &limits)?.outcome.exit, returns(14));

    // A closure is made from IR, and keeps the world that it was made in.
    let mut old_twice = engine.closure(&program.funcs[twice], TypeList::EMPTY, &seven)?;

    // Build a body that multiplies instead. `@twice` has inlined the old one, and is recompiled.
    let mut multiply = Function::new("combine", program.funcs[combine].signature, &program.types);
    let (a, b) = (multiply.body.params()[0], multiply.body.params()[1]);
    let mut builder = Builder::new(&mut multiply.body);
    let product = builder.binary(BinaryOp::Mul, a, b);
    builder.terminate(Terminator::new(Control::Return, &[product], []));
    engine.redefine(combine, Arc::new(multiply))?;

    assert_eq!(engine.run(twice.into(), &seven, &limits)?.outcome.exit, returns(49));
    assert_eq!(old_twice.call(&[], &limits)?.outcome.exit, returns(14));

    // A call that does not fit is an error, and never a panic.
    let error = engine.run(twice.into(), &[true.into()], &limits).unwrap_err();
    println!("7 + 7 = 14, then 7 * 7 = 49, and a bad call gives: {error}");
    Ok(())
}
