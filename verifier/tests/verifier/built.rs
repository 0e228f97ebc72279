//! Programs that no text could spell.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use proofload_ir::{
    Block, Body, Builder, Code, Control, Edge, FuncId, Function, Inst, Kind, Op, Program, Scalar,
    Signature, Terminator, Type, TypeKind, TypeList, Value,
};

use crate::{Dice, broken_rule, corpus};

/// A program of one function, whose body `build` fills in.
fn program(build: impl FnOnce(&mut Body, &Program)) -> Program {
    let mut program = Program::default();
    let kind = Kind::Func { throws: None, result: Type::UNIT };
    let mut function =
        Function::new("f", Signature { params: TypeList::EMPTY, kind }, &program.types);
    let entry = function.body.entry();
    function.body[entry].term = Terminator::trap("done");
    build(&mut function.body, &program);
    program.funcs.push(Arc::new(function));
    program
}

/// The blocks that block 0 reaches without passing through `avoided`.
fn reached(successors: &[Vec<usize>], avoided: Option<usize>) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; successors.len()], vec![0]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !std::mem::replace(&mut seen[block], true) {
            pending.extend(&successors[block]);
        }
    }
    seen
}

/// A body with these edges, which defines a value in one block and uses it in another.
fn graph(successors: &[Vec<usize>], defined: usize, used: usize) -> Program {
    program(|body, _| {
        (1..successors.len()).for_each(|_| _ = body.add_block());
        let one = body.scalar(1_i64);
        for (block, next) in successors.iter().enumerate() {
            let cases = (1..next.len() as i64).map(Scalar::from).collect();
            let edges = next.iter().map(|&next| Edge::from(Block::new(next)));
            body[Block::new(block)].term = Terminator::new(Control::Switch(cases), &[one], edges);
        }
        let value = Builder::at(body, Block::new(defined)).value(Op::Opaque, &[one], Type::I64);
        Builder::at(body, Block::new(used)).effect(Op::Emit, &[value]);
    })
}

#[test]
fn dominance_agrees_with_its_definition() {
    let dice = &mut Dice(1);
    for _ in 0..200 {
        let count = 2 + dice.below(11);
        let edges = |_| (0..=dice.below(3)).map(|_| 1 + dice.below(count - 1)).collect();
        let successors: Vec<Vec<usize>> = (0..count).map(edges).collect();
        for (defined, used) in (0..count * count).map(|pair| (pair / count, pair % count)) {
            let expected = reached(&successors, Some(defined))[used].then_some(Code::UseBeforeDef);
            let found = broken_rule(&graph(&successors, defined, used));
            assert_eq!(found, expected, "{defined} over {used} in {successors:?}");
        }
    }
}

#[test]
fn a_ladder_of_many_blocks_needs_no_stack() {
    let count = 100_000;
    let successors = Vec::from_iter((0..count).map(|n| vec![(n + 1).min(count - 1), n / 2 + 1]));
    assert_eq!(broken_rule(&graph(&successors, count / 2, count - 1)), None);
}

#[test]
fn a_type_that_doubles_is_checked_once() {
    let doubled = |leaf: TypeKind| {
        program(|body, Program { types, .. }| {
            let ty = (0..200).fold(types.intern(leaf), |ty, _| types.tuple(&[ty, ty]));
            let dead = body.add_block();
            let value = body.add_param(dead, ty);
            Builder::at(body, dead).effect(Op::Emit, &[value]);
            body[dead].term = Terminator::trap("dead");
        })
    };
    assert_eq!(broken_rule(&doubled(TypeKind::Tuple(TypeList::EMPTY))), None);
    assert_eq!(broken_rule(&doubled(TypeKind::Param(0))), Some(Code::BadType));
}

#[test]
fn broken_tables_are_refused() {
    let check = |code, damage: fn(&mut Body, Block, Inst)| {
        let damaged = program(|body, _| {
            let mut builder = Builder::new(body);
            let one = builder.scalar(1_i64);
            let value = builder.value(Op::Opaque, &[one], Type::I64);
            builder.effect(Op::Emit, &[value]);
            damage(body, body.entry(), Inst::new(0));
        });
        assert_eq!(broken_rule(&damaged), Some(code));
    };
    check(Code::Syntax, |body, _, _| body.layout.clear());
    check(Code::Syntax, |body, _, _| _ = body.add_block());
    check(Code::Syntax, |body, entry, _| body[entry].term = Terminator::trap("two words"));
    check(Code::DuplicateName, |body, entry, _| body.layout.push(entry));
    check(Code::DuplicateName, |body, entry, inst| body[entry].insts.push(inst));
    check(Code::DuplicateName, |body, _, inst| body[inst].results[0] = body[inst].args[0]);
    check(Code::UnknownName, |body, entry, _| _ = body[entry].insts.remove(0));
    check(Code::UnknownName, |body, _, inst| body[inst].args[0] = Value::new(99));
    check(Code::UnknownName, |body, _, inst| body[inst].op = Op::Call(FuncId::new(9).into()));
    check(Code::UnknownName, |body, _, inst| body.set_type(body[inst].results[0], Type::new(99)));
    check(Code::TypeMismatch, |body, _, inst| body[inst].args.clear());
}

/// Changes one thing in `body`, with no regard for the rules.
fn damage(body: &mut Body, dice: &mut Dice) {
    let block = body.layout[dice.below(body.layout.len())];
    let other = body[body.layout[dice.below(body.layout.len())]].clone();
    let value = Value::new(dice.below(body.value_capacity() + 2));
    let inst = (body.inst_capacity() > 0).then(|| Inst::new(dice.below(body.inst_capacity())));
    match (dice.below(9), inst) {
        (0, Some(inst)) => body[inst].args.push(value),
        (1, Some(inst)) => _ = body[inst].args.pop(),
        (2, Some(inst)) => _ = body[inst].results.pop(),
        (3, Some(inst)) => body[inst].op = body[Inst::new(dice.below(body.inst_capacity()))].op,
        (4, Some(inst)) => body[inst].args.iter_mut().take(1).for_each(|arg| *arg = value),
        (5, _) => body[block].term.op = other.term.op,
        (6, _) => body[block].term.edges = other.term.edges,
        (7, _) => body[block].term.args = other.term.args,
        _ => body[block].params.push(value),
    }
}

#[test]
fn random_damage_is_mostly_refused_and_never_a_panic() {
    let dice = &mut Dice(2);
    let (mut tried, mut refused) = (0, 0);
    for (_, text) in corpus("semantics") {
        let sound: Program = text.parse().unwrap();
        for _ in 0..300 {
            let mut program = sound.clone();
            let function = &mut program.funcs[FuncId::new(dice.below(sound.funcs.len()))];
            damage(&mut Arc::make_mut(function).body, dice);
            tried += 1;
            refused += usize::from(broken_rule(&program).is_some());
        }
    }
    assert!(refused * 2 > tried, "{refused} of {tried}");
}
