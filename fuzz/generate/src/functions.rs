//! Inventing functions.
//!
//! A function is written at the moment when a fragment wants to call it, with a signature that
//! suits the caller's values. So every function is used, and is given things that matter.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use proofload_ir::{
    Attributes, Body, Callee, FuncId, Function, Inlining, Kind, Name, Signature, Type, TypeKind,
    Value,
};

use crate::Feature;
use crate::bodies::Duty;
use crate::budget::Budget;
use crate::composer::{Composer, Definition, Draft, TypeVec, Values};
use crate::palette::numbered;
use crate::types::Sort;

/// What is known of a function, from the moment it is declared.
pub(crate) struct Routine {
    pub(crate) signature: Signature,
    pub(crate) type_params: u32,
    pub(crate) effects: Effects,
    /// Its place in [`Composer::cycles`].
    pub(crate) cycle: Option<usize>,
    /// What a call is charged.
    pub(crate) cost: u64,
    /// The budget of a body for it.
    pub(crate) allowance: u64,
    /// Its first definition, once that is written.
    pub(crate) function: Option<Arc<Function>>,
}

impl Routine {
    /// A function that came from elsewhere, and whose cost is anyone's guess.
    pub(crate) fn foreign(function: Arc<Function>) -> Self {
        Self {
            signature: function.signature,
            type_params: function.type_params.len() as u32,
            effects: Effects::Emits,
            cycle: None,
            cost: 0,
            allowance: 0,
            function: Some(function),
        }
    }
}

pub(crate) fn function_name(kind: Kind, number: usize) -> Name {
    numbered(kind.keyword().chars().next().unwrap_or('f'), number)
}

/// The most that a body means to do. Bodies that do little are what effect inference feeds on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effects {
    Pure,
    Reads,
    Writes,
    Emits,
}

/// A body's place in a cycle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Membership {
    pub(crate) cycle: usize,
    /// How often it may run for one call of the cycle's first member, before any call goes back.
    pub(crate) activations: u64,
}

/// What a caller wants of a new function, in the caller's own types.
pub(crate) struct Request {
    /// The arguments or captures. More may be added.
    pub(crate) args: Values,
    /// The types of the parameters after those.
    pub(crate) open: TypeVec,
    pub(crate) kind: Kind,
    pub(crate) steps: u64,
    pub(crate) cycle: Option<Membership>,
    /// The position of the argument that is to be the body's [subject](Draft::subject).
    pub(crate) subject: Option<usize>,
    pub(crate) errand: Option<Duty>,
    pub(crate) terse: bool,
}

impl Composer<'_> {
    /// A request for a function of these arguments, with a share of the caller's budget.
    pub(crate) fn request(&self, args: Values, kind: Kind) -> Request {
        let steps = self.draft.budget.left() * self.dice.pick(&[1, 2, 3]) / 4;
        let terse = self.dice.chance(if self.draft.terse { 85 } else { self.terse_percent });
        let open = TypeVec::new();
        Request { args, open, kind, steps, cycle: None, subject: None, errand: None, terse }
    }

    /// [`Self::invent`], and charges for one call.
    pub(crate) fn invent_charged(&mut self, request: Request) -> (Callee, Values) {
        let (callee, args) = self.invent(request);
        self.draft.budget.charge(self.routines[callee.func].cost);
        (callee, args)
    }

    /// Writes a function, and gives it with its arguments or captures. Nothing is charged yet.
    pub(crate) fn invent(&mut self, request: Request) -> (Callee, Values) {
        let Request { mut args, open, kind, steps, cycle, subject, errand, terse } = request;
        let mut type_args = self.types_to_abstract(&args, cycle.is_some());
        let given = args.iter().map(|&arg| self.ty(arg)).chain(open);
        let mut params: TypeVec = given.map(|ty| self.generalize(ty, &mut type_args)).collect();
        let kind = kind.map(|ty| self.generalize(ty, &mut type_args));
        self.disguise_twin(&args, &mut params, &mut type_args);
        // A body can only come by a value of a type parameter through its parameters.
        for (position, &ty) in type_args.iter().enumerate() {
            let param = self.type_param(position);
            if params.iter().all(|&whole| self.distance(whole, param).is_none()) {
                params.insert(args.len(), param);
                args.push(self.value(ty));
            }
        }
        let func = self.declare_function(&params, kind, type_args.len(), steps);
        self.routines[func].effects = self.callee_effects(kind, cycle.is_some());
        if let Some(Membership { cycle, .. }) = cycle {
            self.routines[func].cycle = Some(cycle);
            self.cycles[cycle].members.push(func);
        }
        let full_at = self.share(self.dice.pick(&[15, 30, 50, 90]));
        self.define(func, |c| {
            (c.draft.full_at, c.draft.cycle, c.draft.terse) = (full_at, cycle, terse);
            c.draft.subject = subject.map(|position| c.draft.body.params()[position]);
            c.write_body(errand);
        });
        (Callee { func, type_args: self.program.types.intern_list(&type_args) }, args)
    }

    /// Some types among those of `args` that a callee could do without knowing.
    fn types_to_abstract(&self, args: &[Value], in_cycle: bool) -> TypeVec {
        let mut chosen = TypeVec::new();
        let args = &args[usize::from(in_cycle)..];
        let twins = matches!(args, [x, y, ..] if x == y && self.sort_of(*x).is_memory());
        let args = if twins { &args[..1] } else { args };
        let eager = twins || (in_cycle && self.has(Feature::PolymorphicRecursion));
        for percent in [if eager { 80 } else { 45 }, 45] {
            let arg = self.dice.find(args, |arg| !eager || self.ty(arg) != Type::I64);
            let Some(arg) = arg.filter(|_| self.wants(Feature::Generics, percent)) else { break };
            let whole = self.ty(arg);
            let parts: TypeVec = self.program.types.parts(whole).collect();
            let part = self.dice.any(&parts).filter(|&ty| !self.holds_code(ty));
            let ty = part.filter(|_| self.dice.chance(80)).unwrap_or(whole);
            let grows = self.program.types.is_generic(ty) && self.sort(ty) != Sort::Abstract;
            // The fuel must stay an `i64`, and only a call of an older member may make types grow.
            let unfit = in_cycle && (ty == Type::I64 || grows);
            if unfit || ty == Type::UNIT || !self.is_storable(ty) || chosen.contains(&ty) {
                break;
            }
            chosen.push(ty);
        }
        chosen
    }

    /// `ty` as a callee with these type arguments sees it. The caller's own type parameters join
    /// them as they turn up.
    fn generalize(&self, ty: Type, type_args: &mut TypeVec) -> Type {
        let types = &self.program.types;
        if let Some(position) = type_args.iter().position(|&arg| arg == ty) {
            self.type_param(position)
        } else if let TypeKind::Param(_) = types.kind(ty) {
            type_args.push(ty);
            self.type_param(type_args.len() - 1)
        } else if type_args.is_empty() && !types.is_generic(ty) {
            ty
        } else {
            types.map_parts(ty, |part| self.generalize(part, type_args))
        }
    }

    /// Where two arguments are references of one type, may let the callee see the second as of
    /// another type: with a type parameter of its own, or with none.
    fn disguise_twin(&self, args: &[Value], params: &mut TypeVec, type_args: &mut TypeVec) {
        let types = &self.program.types;
        let is_generic_memory =
            |at: &usize| self.sort(params[*at]).is_memory() && types.is_generic(params[*at]);
        let Some(second) = (0..args.len()).filter(is_generic_memory).nth(1) else { return };
        let concrete = self.ty(args[second]);
        match self.dice.below(3) {
            0 if !types.is_generic(concrete) => params[second] = concrete,
            1 if type_args.len() == 1 => {
                let renamed = types.intern_list(&[self.type_param(1)]);
                params[second] = types.substitute(params[second], renamed);
                type_args.push(type_args[0]);
            }
            _ => {}
        }
    }

    /// Mostly no more than the caller's. In a cycle, one member may be the only one to do much.
    fn callee_effects(&self, kind: Kind, in_cycle: bool) -> Effects {
        use Effects::{Emits, Pure, Reads, Writes};
        let drawn = match kind {
            Kind::Func { result: Type::UNIT, .. } => self.dice.pick(&[Emits, Writes]),
            Kind::Func { .. } => {
                self.dice.pick(&[Emits, Emits, Writes, Writes, Reads, Reads, Pure])
            }
            _ => self.dice.pick(&[Emits, Emits, Emits, Writes, Writes, Reads]),
        };
        let unbound = self.dice.chance(if in_cycle { 35 } else { 12 });
        if unbound { drawn } else { drawn.min(self.draft.effects) }
    }

    pub(crate) fn declare_function(
        &mut self,
        params: &[Type],
        kind: Kind,
        type_params: usize,
        allowance: u64,
    ) -> FuncId {
        self.routines.push(Routine {
            signature: Signature { params: self.program.types.intern_list(params), kind },
            type_params: type_params as u32,
            effects: Effects::Emits,
            cycle: None,
            cost: 0,
            allowance,
            function: None,
        })
    }

    /// Writes the first body of `func`, which other code may then call unless it is in a cycle.
    pub(crate) fn define(&mut self, func: FuncId, write: impl FnOnce(&mut Self)) {
        let (function, spent) = self.write_function(func, Definition::Original(func), write);
        let routine = &mut self.routines[func];
        // The margin leaves a redefinition room to differ.
        routine.cost = spent + 8;
        routine.allowance = routine.allowance.min(routine.cost);
        routine.function = Some(function);
        self.finished.extend((routine.cycle.is_none() && !self.draft.cold).then_some(func));
    }

    /// Gives `func` a body that holds no other fragment. Nothing else calls or redefines it.
    pub(crate) fn write_by_hand(
        &mut self,
        func: FuncId,
        write: impl FnOnce(&mut Self, &mut [Value]),
    ) {
        let (function, _) = self.write_function(func, Definition::Original(func), |c| {
            let mut params = c.draft.body.params().to_vec();
            write(c, &mut params);
        });
        self.routines[func].function = Some(function);
    }

    /// Sets the current draft aside while `write` writes a body for `func`. Gives its cost too.
    pub(crate) fn write_function(
        &mut self,
        func: FuncId,
        definition: Definition,
        write: impl FnOnce(&mut Self),
    ) -> (Arc<Function>, u64) {
        let Routine { signature, type_params, effects, allowance, .. } = self.routines[func];
        let mut draft =
            Draft::new(definition, signature.kind, self.program.types.list(signature.params));
        (draft.type_params, draft.effects) = (type_params, effects);
        (draft.budget, draft.depth) = (Budget::new(allowance), self.draft.depth + 1);
        draft.cold = self.draft.cold;
        let caller = std::mem::replace(&mut self.draft, draft);
        let attributes = self.with_next_word(|c| {
            write(c);
            c.draw_attributes()
        });
        let Draft { mut body, budget, .. } = std::mem::replace(&mut self.draft, caller);
        if self.dice.chance(15) {
            self.dice.shuffle(&mut body.layout[1..]);
        }
        if self.dice.chance(5) {
            name_parts(&mut body);
        }
        let name = function_name(signature.kind, func.as_u32() as usize);
        let type_params = (0..type_params as usize).map(|index| numbered('T', index)).collect();
        (Arc::new(Function { name, attributes, type_params, signature, body }), budget.spent)
    }

    fn draw_attributes(&mut self) -> Attributes {
        // What is inferred of a small function only matters while it is called.
        if !self.wants(Feature::Attributes, if self.draft.terse { 70 } else { 50 }) {
            return Attributes::default();
        }
        self.note_at(Feature::Attributes, self.draft.body.entry());
        let inlining = self.dice.pick(&[Inlining::Never, Inlining::Never, Inlining::Always]);
        let nospecialize = self.dice.chance(if self.draft.type_params > 0 { 45 } else { 10 });
        Attributes { inlining, nospecialize }
    }
}

/// Names mean nothing, but passes and the cache carry them along.
fn name_parts(body: &mut Body) {
    for value in body.values().step_by(2) {
        body.names.values[value] =
            body.as_constant(value).is_none().then(|| numbered('x', value.index()));
    }
    for &block in &body.layout[1..] {
        body.names.blocks[block] = Some(numbered('l', block.index()));
    }
}
