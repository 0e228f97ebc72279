//! Types that a program implies and does not write down.

use proofload_ir::{Body, DeclId, Kind, Program, Terminator, Type, TypeKind};

/// The type that `id` declares, applied to its own parameters.
pub(crate) fn own_type(program: &Program, id: DeclId) -> Type {
    let params = 0..program.decls[id].type_params.len() as u32;
    let params: Vec<_> = params.map(|at| program.types.intern(TypeKind::Param(at))).collect();
    program.types.named(id, &params)
}

/// What the callee of a `try` returns, and what it throws.
pub(crate) fn tried_types(program: &Program, body: &Body, term: &Terminator) -> (Type, Type) {
    let kind = match term.op.callee() {
        Some(callee) => Some(program.signature(callee).kind),
        None => match program.types.kind(body.ty(term.args[0])) {
            TypeKind::Fn(closure) => {
                Some(Kind::Func { throws: closure.throws, result: closure.result })
            }
            _ => None,
        },
    };
    let Some(Kind::Func { throws: Some(thrown), result }) = kind else {
        unreachable!("the verifier lets only what throws be tried");
    };
    (result, thrown)
}
