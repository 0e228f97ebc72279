//! Finding and changing the places that name a function.

use cranelift_entity::EntitySet;
use proofload_ir::{Body, Control, FuncId, Op, Program, Step, Value};
use smallvec::SmallVec;

use crate::draft::{Patch, set_of};

type Operands = SmallVec<[Value; 4]>;

/// Calls a function in place of a closure that was made from it in the same body.
pub(super) fn call_directly(patch: &mut Patch) {
    let old = patch.old;
    let direct = |args: &[Value]| {
        let made = &old[old.def_inst(args[0])?];
        let Op::Closure(callee, _) = made.op else { return None };
        Some((callee, made.args.iter().chain(&args[1..]).copied().collect()))
    };
    for inst in patch.insts().filter(|&inst| old[inst].op == Op::CallClosure) {
        if let Some((callee, args)) = direct(&old[inst].args)
            && patch.pick()
        {
            let data = &mut patch.body()[inst];
            (data.op, data.args) = (Op::Call(callee), args);
        }
    }
    for block in patch.blocks().filter(|&block| old[block].term.op == Control::TryClosure) {
        if let Some((callee, args)) = direct(&old[block].term.args)
            && patch.pick()
        {
            let term = &mut patch.body()[block].term;
            (term.op, term.args) = (Control::Try(callee), args);
        }
    }
}

/// Lets `change` at the operands of whatever names one of `funcs`.
pub(super) fn map_arguments(
    patch: &mut Patch,
    funcs: impl Fn(FuncId) -> bool,
    change: impl Fn(FuncId, &mut Operands),
) {
    let old = patch.old;
    for inst in patch.insts() {
        if let Some(callee) = old[inst].op.callee().filter(|callee| funcs(callee.func)) {
            change(callee.func, &mut patch.body()[inst].args);
        }
    }
    for block in patch.blocks() {
        if let Some(callee) = old[block].term.op.callee().filter(|callee| funcs(callee.func)) {
            change(callee.func, &mut patch.body()[block].term.args);
        }
    }
}

/// The functions that runs call, and that no body names and no step redefines. Their signatures
/// are free to change.
pub(super) fn entry_points(program: &Program) -> EntitySet<FuncId> {
    let named = program.definitions().flat_map(|function| function.body.callees());
    let redefined = program.steps.iter().filter_map(|step| match step {
        Step::Redefine(func, _) => Some(*func),
        Step::Run(_) => None,
    });
    let bound = set_of(named.map(|callee| callee.func).chain(redefined));
    set_of(program.runs().map(|run| run.callee.func).filter(|&func| !bound.contains(func)))
}

/// Each function that a closure is made from, with how many parameters the closure captures. The
/// rest of its signature is the closure's type.
pub(super) fn closures(program: &Program) -> impl Iterator<Item = (FuncId, usize)> {
    fn in_body(body: &Body) -> impl Iterator<Item = (FuncId, usize)> {
        body.placed_insts().filter_map(|(_, inst)| match body[inst].op {
            Op::Closure(callee, _) => Some((callee.func, body[inst].args.len())),
            _ => None,
        })
    }
    program.definitions().flat_map(|function| in_body(&function.body))
}
