//! `redefine` in a language without it: a function is defined again, under another name, when a
//! run needs it and something that it reaches has changed.

use cranelift_entity::SecondaryMap;
use proofload_ir::{FuncId, Function, Program, Type, TypeKind};
use rustc_hash::FxHashMap;

use crate::graph::Components;
use crate::{Refusal, names};

pub(super) struct Worlds<'a> {
    program: &'a Program,
    /// How many redefinitions there have been.
    current: usize,
    redefined: SecondaryMap<FuncId, Option<&'a Function>>,
    /// The world in which each function was last written, if that still serves.
    written: SecondaryMap<FuncId, Option<usize>>,
    callers: SecondaryMap<FuncId, Vec<FuncId>>,
}

impl<'a> Worlds<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        let (redefined, written, callers) = Default::default();
        Self { program, current: 0, redefined, written, callers }
    }

    pub(super) fn function(&self, id: FuncId) -> &'a Function {
        self.redefined[id].unwrap_or(&self.program.funcs[id])
    }

    pub(super) fn name(&self, id: FuncId) -> String {
        match self.written[id] {
            None | Some(0) => names::func(self.program, id),
            Some(world) => format!("{}_world{world}", names::func(self.program, id)),
        }
    }

    pub(super) fn redefine(&mut self, id: FuncId, function: &'a Function) {
        self.current += 1;
        self.redefined[id] = Some(function);
        let mut stale = vec![id];
        while let Some(id) = stale.pop() {
            self.written[id] = None;
            stale.append(&mut self.callers[id]);
        }
    }

    /// What must be written so that `pending` can be called. It counts as written from now on.
    pub(super) fn take_missing(
        &mut self,
        mut pending: Vec<FuncId>,
    ) -> Result<Vec<FuncId>, Refusal> {
        let mut missing = Vec::new();
        while let Some(id) = pending.pop() {
            if self.written[id].is_none() {
                self.written[id] = Some(self.current);
                missing.push(id);
                for callee in self.function(id).body.callees() {
                    self.callers[callee.func].push(id);
                    pending.push(callee.func);
                }
            }
        }
        missing.sort_unstable();
        match self.find_growth(&missing) {
            Some(id) => Err(Refusal::PolymorphicRecursion(self.program.funcs[id].name.clone())),
            None => Ok(missing),
        }
    }

    /// A function with a type parameter that flows back to itself inside another type. What was
    /// written earlier calls none of `functions`, so a cycle lies wholly among them.
    fn find_growth(&self, functions: &[FuncId]) -> Option<FuncId> {
        let types = &self.program.types;
        let (mut nodes, mut edges, mut growing) = (FxHashMap::default(), Vec::new(), Vec::new());
        let mut node = |id: FuncId, param: u32| {
            let next = nodes.len();
            *nodes.entry((id, param)).or_insert(next)
        };
        for &id in functions {
            for callee in self.function(id).body.callees() {
                for (position, &arg) in (0..).zip(types.list(callee.type_args)) {
                    for param in self.params_in(arg) {
                        let edge = (node(id, param), node(callee.func, position));
                        edges.push(edge);
                        growing.extend((types.depth(arg) > 1).then_some((id, edge)));
                    }
                }
            }
        }
        let components = Components::new(nodes.len(), edges);
        let cyclic = growing.into_iter().find(|&(_, (from, to))| components.is_cyclic(from, to));
        cyclic.map(|(id, _)| id)
    }

    fn params_in(&self, ty: Type) -> Vec<u32> {
        let types = &self.program.types;
        let (mut found, mut pending) = (Vec::new(), vec![ty]);
        while let Some(ty) = pending.pop() {
            if let TypeKind::Param(position) = types.kind(ty) {
                found.push(position);
            }
            pending.extend(types.parts(ty).filter(|&part| types.is_generic(part)));
        }
        found
    }
}
