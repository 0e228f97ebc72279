//! The optimizer's output as a program that can be printed, parsed and run.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use proofload_ir::{Callee, FuncId, Function, Program, Run, Step};
use proofload_opt::{Observer, Optimizer, Stopped};

/// `source` with `roots`, and all that they still name, optimized; other functions and the runs of
/// them are left out. Each `redefine` becomes one for every optimized body that it changes.
///
/// `optimizer` is a fresh one for `source`.
///
/// # Errors
///
/// If `observer` refuses the output of a pass.
pub fn optimized_file(
    source: &Program,
    mut optimizer: Optimizer,
    roots: &[FuncId],
    observer: &mut dyn Observer,
) -> Result<Program, Stopped> {
    let mut declared = reachable(&mut optimizer, roots, observer)?;
    let (mut current, mut steps) = (declared.clone(), Vec::new());
    let is_root: BTreeSet<_> = roots.iter().copied().collect();
    for step in &source.steps {
        match step {
            Step::Run(run) => {
                steps.extend(is_root.contains(&run.callee.func).then(|| step.clone()))
            }
            Step::Redefine(func, function) => {
                optimizer.redefine(*func, Arc::clone(function));
                for (func, body) in reachable(&mut optimizer, roots, observer)? {
                    declared.entry(func).or_insert_with(|| Arc::clone(&body));
                    if current.insert(func, Arc::clone(&body)).is_some_and(|old| old != body) {
                        steps.push(Step::Redefine(func, body));
                    }
                }
            }
        }
    }
    let rest = Program { config: Vec::new(), ..optimizer.program().clone() };
    Ok(renumbered(&declared, &steps, rest))
}

type Bodies = BTreeMap<FuncId, Arc<Function>>;

fn reachable(
    optimizer: &mut Optimizer,
    roots: &[FuncId],
    observer: &mut dyn Observer,
) -> Result<Bodies, Stopped> {
    let (mut bodies, mut pending) = (Bodies::new(), Vec::from_iter(roots.iter().rev().copied()));
    while let Some(func) = pending.pop() {
        if let Entry::Vacant(entry) = bodies.entry(func) {
            let function = optimizer.optimized(func, observer)?;
            pending.extend(function.body.callees().map(|callee| callee.func));
            entry.insert(function);
        }
    }
    Ok(bodies)
}

/// `rest` with only these functions, which get the handles from 0 on.
fn renumbered(declared: &Bodies, steps: &[Step], rest: Program) -> Program {
    let handles: BTreeMap<_, _> = declared.keys().zip((0..).map(FuncId::from_u32)).collect();
    let callee = |callee: Callee| Callee { func: handles[&callee.func], ..callee };
    let function = |function: &Arc<Function>| {
        let mut function = Function::clone(function);
        function.body.map_callees(callee);
        Arc::new(function)
    };
    let steps = steps.iter().map(|step| match step {
        Step::Run(run) => Step::Run(Run { callee: callee(run.callee), ..run.clone() }),
        Step::Redefine(func, body) => Step::Redefine(handles[func], function(body)),
    });
    Program { steps: steps.collect(), funcs: declared.values().map(function).collect(), ..rest }
}
