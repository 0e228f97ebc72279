//! `run` and `redefine` steps, and data literals.

use proofload_ir::{
    Callee, Data, DeclKind, Diagnostic, Exit, Expectation, FuncId, Function, Item, Kind, Part,
    Type, with_stack,
};

use super::names::{Role, check_type_params};
use super::types::TypeChecker;
use super::{Checked, Locate, body, check_count};

pub(super) fn check_run(
    types: &mut TypeChecker<'_>,
    callee: Callee,
    args: &[Data],
    expectation: Option<&Expectation>,
) -> Checked {
    let signature = types.check_callee(callee, 0)?;
    let Kind::Func { throws, result } = signature.kind else {
        return Err(breach!(
            TypeMismatch,
            "`run` takes a func, not a {}",
            signature.kind.keyword()
        ));
    };
    let params = types.program.types.list(signature.params);
    params.iter().chain(&throws).chain([&result]).try_for_each(|&ty| types.check_plain(ty))?;
    check_count("argument", params.len(), args.len())?;
    params.iter().zip(args).try_for_each(|(&ty, arg)| check_data(types, ty, arg))?;
    let Some(Expectation { exit, trace }) = expectation else { return Ok(()) };
    match (exit, throws) {
        (Exit::Return(data), _) => check_data(types, result, data)?,
        (Exit::Throw(data), Some(thrown)) => check_data(types, thrown, data)?,
        (Exit::Throw(_), None) => {
            return Err(breach!(TypeMismatch, "a throw is expected of a func that cannot throw"));
        }
        (Exit::Trap(kind), _) => Role::Trap.check_spelling(kind)?,
        (Exit::Limit, _) => ensure!(trace.is_none(), Syntax, "`limit` takes no `emits`"),
    }
    trace.iter().flatten().try_for_each(check_untyped_data)
}

pub(super) fn check_redefinition(
    types: &mut TypeChecker<'_>,
    item: Item,
    id: FuncId,
    function: &Function,
) -> Result<(), Diagnostic> {
    check_replaces(types, id, function).at(item, Part::Header)?;
    body::check(types, item, function)
}

fn check_replaces(types: &TypeChecker<'_>, id: FuncId, new: &Function) -> Checked {
    let old =
        types.program.funcs.get(id).ok_or_else(|| breach!(UnknownName, "there is no {id}"))?;
    let name = &old.name;
    ensure!(new.name == *name, TypeMismatch, "a redefinition of `@{name}` must keep its name");
    check_count("type parameter", old.type_params.len(), new.type_params.len())?;
    let same = new.signature == old.signature;
    ensure!(same, TypeMismatch, "a redefinition of `@{name}` must keep its kind and signature");
    check_type_params(&new.type_params)
}

/// Checks that `data` is a value of type `ty`.
pub(super) fn check_data(types: &TypeChecker<'_>, ty: Type, data: &Data) -> Checked {
    let program = types.program;
    let mismatch = |found| breach!(TypeMismatch, "expected `{}`, found {found}", types.show(ty));
    match data {
        Data::Scalar(scalar) => types.check_same(ty, Type::scalar(scalar.ty())),
        Data::Tuple(fields) if program.is_record(ty) => {
            check_count("field", program.member_count(ty), fields.len())?;
            let mut typed = program.member_types(ty).zip(fields);
            with_stack(|| typed.try_for_each(|(ty, field)| check_data(types, ty, field)))
        }
        Data::Tuple(_) => Err(mismatch("a tuple")),
        Data::Variant(name, payload) => {
            let decl = program.decl_of(ty).filter(|(decl, _)| decl.kind == DeclKind::Enum);
            let (decl, _) = decl.ok_or_else(|| mismatch("a variant"))?;
            let unknown = || breach!(UnknownName, "`{}` has no variant `{name}`", decl.name);
            match (program.member_type(ty, decl.position(name).ok_or_else(unknown)?), payload) {
                (Some(ty), Some(payload)) => with_stack(|| check_data(types, ty, payload)),
                (ty, _) => check_count("payload", ty.iter().len(), payload.iter().len()),
            }
        }
    }
}

/// Checks that `data`, of which no type is expected, prints as itself.
fn check_untyped_data(data: &Data) -> Checked {
    with_stack(|| match data {
        Data::Scalar(_) => Ok(()),
        Data::Tuple(fields) => fields.iter().try_for_each(check_untyped_data),
        Data::Variant(name, payload) => {
            Role::Variant.check_spelling(name)?;
            payload.as_deref().map_or(Ok(()), check_untyped_data)
        }
    })
}
