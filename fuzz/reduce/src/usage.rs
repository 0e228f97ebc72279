//! Which declarations a program needs.

use proofload_ir::{Callee, FuncId, Function, Item, Op, Program, Step, Type, TypeKind, TypeList};
use rustc_hash::FxHashSet;

/// What the runs, and some other items, reach.
#[derive(Clone, Default)]
pub(crate) struct Usage {
    pub items: FxHashSet<Item>,
    /// The types that they mention, at any depth, in order of first mention.
    pub types: Vec<Type>,
    known_types: FxHashSet<Type>,
    pending: Vec<Item>,
}

impl Usage {
    pub(crate) fn new(program: &Program, roots: impl IntoIterator<Item = Item>) -> Self {
        let mut usage = Self::default();
        roots.into_iter().for_each(|root| usage.need(root));
        for step in &program.steps {
            match step {
                Step::Run(run) => usage.callee(program, run.callee),
                Step::Redefine(func, function) => {
                    usage.need(Item::Func(*func));
                    usage.function(program, function);
                }
            }
        }
        while let Some(item) = usage.pending.pop() {
            match item {
                Item::Func(func) => usage.function(program, &program.funcs[func]),
                Item::Global(global) => usage.ty(program, program.globals[global].ty),
                Item::Decl(decl) => {
                    let members = program.decls[decl].members.iter().filter_map(|member| member.ty);
                    members.for_each(|ty| usage.ty(program, ty));
                }
                Item::Step(_) => {}
            }
        }
        usage
    }

    fn function(&mut self, program: &Program, Function { signature, body, .. }: &Function) {
        signature.kind.map(|ty| {
            self.ty(program, ty);
            ty
        });
        let types = body.values().map(|value| body.ty(value)).chain(body.slots.values().copied());
        types.for_each(|ty| self.ty(program, ty));
        body.callees().for_each(|callee| self.callee(program, callee));
        for (_, inst) in body.placed_insts() {
            if let Op::Global(global) = body[inst].op {
                self.need(Item::Global(global));
            }
        }
    }

    fn callee(&mut self, program: &Program, Callee { func, type_args }: Callee) {
        self.need(Item::Func(func));
        self.list(program, type_args);
    }

    fn list(&mut self, program: &Program, list: TypeList) {
        program.types.list(list).iter().for_each(|&ty| self.ty(program, ty));
    }

    fn ty(&mut self, program: &Program, ty: Type) {
        if ty.as_scalar().is_none() && self.known_types.insert(ty) {
            self.types.push(ty);
            if let TypeKind::Named(decl, _) = program.types.kind(ty) {
                self.need(Item::Decl(decl));
            }
            proofload_ir::with_stack(|| {
                program.types.parts(ty).for_each(|part| self.ty(program, part))
            });
        }
    }

    fn need(&mut self, item: Item) {
        if self.items.insert(item) {
            self.pending.push(item);
        }
    }
}

/// Every type declaration, global and function.
pub(crate) fn declarations(program: &Program) -> impl Iterator<Item = Item> {
    let decls = program.decls.keys().map(Item::Decl);
    decls
        .chain(program.globals.keys().map(Item::Global))
        .chain(program.funcs.keys().map(Item::Func))
}

/// Where each of the program's definitions stands, and which function it defines.
pub(crate) fn definitions(program: &Program) -> impl Iterator<Item = (Item, FuncId)> {
    let redefinitions =
        program.steps.iter().enumerate().filter_map(|(position, step)| match step {
            Step::Redefine(func, _) => Some((Item::Step(position), *func)),
            Step::Run(_) => None,
        });
    program.funcs.keys().map(|func| (Item::Func(func), func)).chain(redefinitions)
}
