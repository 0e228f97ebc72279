//! Passes tuples and structs between blocks field by field.
//!
//! This is always legal: an edge takes the value apart, and its target puts it together again. It
//! pays where the value was only just built, since then both steps fold away.

use cranelift_entity::{EntitySet, SecondaryMap};
use proofload_ir::{Arg, Body, Builder, Extents, Inst, Limits, Op, Program, Value, ValueDef};

use super::webs::{Parts, SplitParams, Webs, block_params, flows};
use crate::Context;

pub(super) const RECORD: &str = "record";

/// The [size](proofload_ir::Extent::size) of the largest type to take apart.
const SIZE_LIMIT: u64 = 48;

/// Splits one level, and says whether there was any.
pub(super) fn split(body: &mut Body, cx: &mut Context) -> bool {
    let program = cx.program();
    let Some(mut webs) = Webs::new(body, candidates(body, program)) else { return false };
    let mut built = EntitySet::new();
    for (_, param) in flows(body).filter(|&(arg, _)| is_built(body, arg)) {
        built.extend(webs.leader(param));
    }
    if !webs.choose(|leader| cx.decide(RECORD, leader, built.contains(leader))) {
        return false;
    }
    let mut params = SplitParams::default();
    let mut makes = SecondaryMap::<_, Vec<Inst>>::new();
    for &param in &webs.members {
        params.add(body, param, program.member_types(body.ty(param)));
        if let (ValueDef::Param(block), Some(fields)) = (body.def(param), &params.parts[param]) {
            let make = body.make_inst(Op::Make, fields, &[]);
            body.attach_result(make, param);
            makes[block].push(make);
        }
    }
    for (block, makes) in makes.iter() {
        body[block].insts.splice(..0, makes.iter().copied());
    }
    params.rewire(body, |builder, record, _| fields(builder, record, program));
    true
}

/// The parameters that are small records, and that no terminator produces.
fn candidates(body: &Body, program: &Program) -> impl Iterator<Item = Value> {
    let mut produced = EntitySet::new();
    produced.extend(flows(body).filter(|&(arg, _)| arg == Arg::Produced).map(|(_, param)| param));
    let (mut extents, limits) = (Extents::default(), Limits::default().with_type_size(SIZE_LIMIT));
    block_params(body).filter(move |&param| {
        let ty = body.ty(param);
        program.is_record(ty)
            && !produced.contains(param)
            && extents.measure(program, ty, &limits).is_some()
    })
}

fn is_built(body: &Body, arg: Arg) -> bool {
    let source = arg.value().and_then(|value| body.def_inst(value));
    source.is_some_and(|inst| matches!(body[inst].op, Op::Make | Op::Insert(_)))
}

fn fields(builder: &mut Builder, record: Value, program: &Program) -> Parts {
    let body = &*builder.body;
    match body.def_inst(record).filter(|&inst| body[inst].op == Op::Make) {
        Some(make) => body[make].args.clone(),
        None => (0..)
            .zip(program.member_types(body.ty(record)))
            .map(|(field, ty)| builder.value(Op::Extract(field), &[record], ty))
            .collect(),
    }
}
