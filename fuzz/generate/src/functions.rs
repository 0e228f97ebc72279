//! Inventing functions.
//!
//! A function is written at the moment when a fragment wants to call it, with a signature that
//! suits the caller's values. So every function is used, and is given things that matter.

use std::sync::Arc;

use proofload_ir::{
    Attributes, Callee, FuncId, Function, Inlining, Kind, Name, Signature, Type, TypeKind, Value,
};

use crate::Feature;
use crate::budget::Budget;
use crate::composer::{Composer, Definition, Draft, TypeVec, Values};
use crate::palette::numbered;
use crate::types::Sort;

/// What so many programs in a hundred start out with, and then combine with all else.
const STAPLES: &[(Feature, u32)] =
    &[(Feature::Cycles, 75), (Feature::Coroutines, 45), (Feature::NestedAllocations, 30)];

/// The least size of a program that has room for them.
const STAPLES_FROM: usize = 100;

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
}

impl Composer<'_> {
    /// A request for a function of these arguments, with a share of the caller's budget.
    pub(crate) fn request(&self, args: Values, kind: Kind) -> Request {
        let steps = self.draft.budget.left() * self.dice.pick(&[1, 2, 3]) / 4;
        Request { args, open: TypeVec::new(), kind, steps, cycle: None }
    }

    /// Writes a function, and gives it with its arguments or captures. Nothing is charged yet.
    pub(crate) fn invent(&mut self, request: Request) -> (Callee, Values) {
        let Request { mut args, open, kind, steps, cycle } = request;
        let mut type_args = self.types_to_abstract(&args, cycle.is_some());
        let given = args.iter().map(|&arg| self.ty(arg)).chain(open);
        let mut params: TypeVec = given.map(|ty| self.generalize(ty, &mut type_args)).collect();
        let kind = kind.map(|ty| self.generalize(ty, &mut type_args));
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
        self.define(func, self.share(self.dice.pick(&[10, 25, 50, 90])), cycle);
        (Callee { func, type_args: self.program.types.intern_list(&type_args) }, args)
    }

    /// Some types among those of `args` that a callee could do without knowing.
    fn types_to_abstract(&self, args: &[Value], in_cycle: bool) -> TypeVec {
        let mut chosen = TypeVec::new();
        let args = &args[usize::from(in_cycle)..];
        let eager = in_cycle && self.has(Feature::PolymorphicRecursion);
        while chosen.len() < 2
            && self.wants(Feature::Generics, if eager && chosen.is_empty() { 80 } else { 45 })
        {
            let Some(arg) = self.dice.find(args, |arg| !eager || self.ty(arg) != Type::I64) else {
                break;
            };
            let whole = self.ty(arg);
            let parts: TypeVec = self.program.types.parts(whole).collect();
            let part = self.dice.any(&parts).filter(|&ty| !self.holds_code(ty));
            let ty = part.filter(|_| self.dice.chance(80)).unwrap_or(whole);
            let grows = self.program.types.is_generic(ty) && self.sort(ty) != Sort::Abstract;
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

    /// Mostly no more than the caller's. In a cycle, one member may well be the only one to do much.
    fn callee_effects(&self, kind: Kind, in_cycle: bool) -> Effects {
        use Effects::{Emits, Pure, Reads, Writes};
        let drawn = match kind {
            Kind::Func { result: Type::UNIT, .. } => self.dice.pick(&[Emits, Writes]),
            Kind::Func { .. } => self.dice.pick(&[Emits, Emits, Writes, Writes, Reads, Pure, Pure]),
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
    pub(crate) fn define(&mut self, func: FuncId, full_at: usize, cycle: Option<Membership>) {
        let (function, spent) = self.write_function(func, Definition::Original(func), |c| {
            (c.draft.full_at, c.draft.cycle) = (full_at, cycle);
            c.write_body();
        });
        let routine = &mut self.routines[func];
        // The margin leaves a redefinition room to differ.
        routine.cost = spent + 8;
        routine.allowance = routine.allowance.min(routine.cost);
        routine.function = Some(function);
        self.finished.extend((cycle.is_none() && !self.draft.cold).then_some(func));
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
            let attributes = c.draw_attributes();
            write(c);
            attributes
        });
        let Draft { mut body, budget, .. } = std::mem::replace(&mut self.draft, caller);
        if self.dice.chance(15) {
            self.dice.shuffle(&mut body.layout[1..]);
        }
        let name = function_name(signature.kind, func.as_u32() as usize);
        let type_params = (0..type_params as usize).map(|index| numbered('T', index)).collect();
        (Arc::new(Function { name, attributes, type_params, signature, body }), budget.spent)
    }

    fn draw_attributes(&mut self) -> Attributes {
        if !self.takes(Feature::Attributes, 55) {
            return Attributes::default();
        }
        let inlining = self.dice.pick(&[Inlining::Never, Inlining::Never, Inlining::Always]);
        let nospecialize = self.dice.chance(if self.draft.type_params > 0 { 45 } else { 10 });
        Attributes { inlining, nospecialize }
    }

    /// Writes a whole body: what its signature calls for, in any order, among other fragments.
    pub(crate) fn write_body(&mut self) {
        self.note_signature();
        let mut duties = self.duties();
        self.dice.shuffle(&mut duties);
        for duty in duties {
            if self.has_room() && self.dice.chance(40) {
                self.region(1);
            }
            self.with_next_word(|c| c.perform(duty));
        }
        while self.written < self.draft.full_at && self.draft.budget.affords(1) && self.fragment() {
        }
        match self.draft.kind {
            _ if self.draft.cold && self.dice.chance(30) => self.trap(),
            Kind::Func { throws: Some(_), .. } if self.draft.depth > 1 && self.dice.chance(8) => {
                _ = self.throw()
            }
            Kind::Coro { .. } if self.dice.chance(50) => self.yield_to_shared_continuations(),
            _ => self.leave(),
        }
    }

    fn note_signature(&mut self) {
        let params = self.draft.body.params();
        let has = |fits: fn(Sort) -> bool| params.iter().any(|&param| fits(self.sort_of(param)));
        let traits = [
            (Feature::Generics, self.draft.type_params > 0),
            (Feature::ManyParameters, params.len() > 8),
            (Feature::Addresses, has(Sort::is_address)),
            (Feature::Floats, has(|sort| matches!(sort, Sort::Scalar(ty) if ty.is_float()))),
            (
                Feature::NarrowIntegers,
                has(|sort| matches!(sort, Sort::Scalar(ty) if ty.is_int() && ty.width() < 64)),
            ),
        ];
        for (feature, present) in traits {
            if present && self.has(feature) {
                self.note(feature);
            }
        }
    }

    fn duties(&self) -> Vec<Duty> {
        let params = self.draft.body.params().iter().copied();
        let compound = params.filter(|&param| self.ty(param).as_scalar().is_none());
        let used = compound.filter(|_| self.has_room() && self.dice.chance(70));
        let mut duties: Vec<_> = used.take(3).map(Duty::Use).collect();
        match self.draft.kind {
            Kind::Func { throws: Some(_), .. } if self.dice.chance(85) => duties.push(Duty::Throw),
            Kind::Gen { .. } if self.dice.chance(95) => duties.push(Duty::Yield),
            _ => {}
        }
        duties.extend(self.draft.cycle.map(|_| Duty::Recur));
        duties.extend(self.dice.chance(55).then_some(Duty::Compute));
        let is_first_body = self.written == 0;
        if is_first_body && self.size >= STAPLES_FROM {
            let staples =
                STAPLES.iter().filter(|&&(feature, percent)| self.wants(feature, percent));
            duties.extend(staples.map(|&(feature, _)| Duty::Show(feature)));
        }
        duties
    }

    fn perform(&mut self, duty: Duty) {
        match duty {
            Duty::Use(param) => self.exercise(param),
            Duty::Throw => self.throw_sometimes(),
            Duty::Yield => self.yield_some(),
            Duty::Recur => self.go_round(),
            Duty::Compute => self.flat_fragment(),
            Duty::Show(feature) => self.staple(feature),
        };
    }

    /// Does with `value` what its type is for.
    pub(crate) fn exercise(&mut self, value: Value) -> Option<()> {
        match self.sort_of(value) {
            Sort::Record => self.take_apart(value),
            Sort::Enum => self.match_on(value),
            Sort::Array(_) if self.dice.chance(40) => self.loop_over_array(value),
            Sort::Object if self.dice.chance(30) && self.walk_chain(value).is_some() => Some(()),
            Sort::Object | Sort::Array(_) | Sort::Address(_) => self.access_through(value),
            Sort::Closure(_) => self.call_value(value),
            Sort::Generator { .. } => self.consume(value),
            Sort::Scalar(_) | Sort::Abstract => None,
        }
    }
}

/// Something that a body should do, whatever the weights say.
#[derive(Clone, Copy)]
enum Duty {
    Use(Value),
    Throw,
    Yield,
    Recur,
    /// Some work of its own, even if it has no room for nested fragments.
    Compute,
    Show(Feature),
}
