//! Changing types, and the data written for them, all through a program.

use std::cell::RefCell;

use proofload_ir::{Data, Function, Program, Step, Type, TypeList, Types, with_stack};
use rustc_hash::FxHashMap;

use super::{Draft, conform};
use crate::case::runs_mut;

impl Draft<'_> {
    /// Replaces every type, from the inside out. `change` gets each as it was, and with its parts
    /// replaced. Data that no longer fits is made to.
    pub(crate) fn retype(&mut self, change: impl Fn(Type, Type) -> Type) {
        let map = TypeMap::new(&self.old.types, change);
        map.declarations(&mut self.new);
        self.each(|patch| map.function(patch.function.to_mut()));
        let (old, new) = (self.old, self.new.clone());
        let roots = data_types(old).into_iter().zip(data_mut(&mut self.new));
        for (ty, data) in roots {
            if let Some(fitting) = conform(&new, map.ty(ty), Some(data)) {
                *data = fitting;
            }
        }
    }

    /// Lets `change` at every part of every argument and initial value, from the inside out, with
    /// the type that it had.
    pub(crate) fn map_data(&mut self, mut change: impl FnMut(Type, &mut Data)) {
        for (ty, data) in data_types(self.old).into_iter().zip(data_mut(&mut self.new)) {
            visit(self.old, ty, data, &mut change);
        }
    }
}

fn visit(program: &Program, ty: Type, data: &mut Data, change: &mut impl FnMut(Type, &mut Data)) {
    with_stack(|| match data {
        Data::Tuple(fields) => {
            program
                .member_types(ty)
                .zip(fields)
                .for_each(|(ty, field)| visit(program, ty, field, change));
        }
        Data::Variant(name, Some(payload)) => {
            let position = program.decl_of(ty).and_then(|(decl, _)| decl.position(name));
            if let Some(ty) = position.and_then(|position| program.member_type(ty, position)) {
                visit(program, ty, payload, change);
            }
        }
        Data::Scalar(_) | Data::Variant(_, None) => {}
    });
    change(ty, data);
}

/// The type of each of [`data_mut`].
fn data_types(program: &Program) -> Vec<Type> {
    let params =
        program.runs().flat_map(|run| program.types.list(program.signature(run.callee).params));
    program.globals.values().map(|global| global.ty).chain(params.copied()).collect()
}

/// The initial values of the globals, then the arguments of the runs.
fn data_mut(Program { globals, steps, .. }: &mut Program) -> impl Iterator<Item = &mut Data> {
    let args = steps.iter_mut().flat_map(|step| match step {
        Step::Run(run) => &mut run.args[..],
        Step::Redefine(..) => &mut [],
    });
    globals.values_mut().map(|global| &mut global.init).chain(args)
}

pub(super) struct TypeMap<'a, F> {
    types: &'a Types,
    change: F,
    known: RefCell<FxHashMap<Type, Type>>,
}

impl<'a, F: Fn(Type, Type) -> Type> TypeMap<'a, F> {
    pub(super) fn new(types: &'a Types, change: F) -> Self {
        Self { types, change, known: RefCell::default() }
    }

    /// Replaces the types of all but the functions.
    pub(super) fn declarations(&self, program: &mut Program) {
        let members = program.decls.values_mut().flat_map(|decl| &mut decl.members);
        members.for_each(|member| member.ty = member.ty.map(|ty| self.ty(ty)));
        program.globals.values_mut().for_each(|global| global.ty = self.ty(global.ty));
        runs_mut(program).for_each(|run| run.callee.type_args = self.list(run.callee.type_args));
    }

    pub(super) fn function(&self, Function { signature, body, .. }: &mut Function) {
        signature.params = self.list(signature.params);
        signature.kind = signature.kind.map(|ty| self.ty(ty));
        body.map_types(|ty| self.ty(ty), |list| self.list(list));
    }

    fn list(&self, list: TypeList) -> TypeList {
        self.types.map_list(list, |ty| self.ty(ty))
    }

    fn ty(&self, ty: Type) -> Type {
        if ty.as_scalar().is_some() {
            return ty;
        }
        if let Some(&known) = self.known.borrow().get(&ty) {
            return known;
        }
        let changed =
            (self.change)(ty, with_stack(|| self.types.map_parts(ty, |part| self.ty(part))));
        *self.known.borrow_mut().entry(ty).or_insert(changed)
    }
}
