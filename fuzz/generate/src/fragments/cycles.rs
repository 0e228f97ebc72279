//! Functions that call each other. [`Cycle`] says why they stop.

use proofload_ir::BinaryOp::{Add, Eq, Ne, Sgt, Sle, Sub};
use proofload_ir::{Callee, FnType, FuncId, Kind, Type, Value};

use crate::Feature;
use crate::budget::Cycle;
use crate::composer::{Composer, TypeVec, Values};
use crate::functions::{Membership, Request};
use crate::types::{Sort, is_int};

/// The most [reentries](Cycle::reentries) that a cycle takes on beyond those it needs.
const MAX_REENTRIES: u64 = 3;

impl Composer<'_> {
    /// Invents a cycle and enters it.
    pub(super) fn new_cycle(&mut self) -> Option<()> {
        let subject = self.dice.chance(45).then(|| self.value_of_sort(|sort| sort == Sort::Object));
        self.cycle_around(subject.flatten()).map(drop)
    }

    /// Invents a cycle whose members pass `subject` round, and enters it. Gives what
    /// [`Self::invoke`] does, unless the budget is too small.
    pub(super) fn cycle_around(&mut self, subject: Option<Value>) -> Option<Option<Value>> {
        self.draft.budget.affords(300).then_some(())?;
        let cycle = self.cycles.len();
        let wanted = self.dice.pick(&[1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 5, 6]);
        self.cycles.push(Cycle { wanted, ..Cycle::default() });
        let stand_in = self.constant(0_i64);
        let request = self.member_request(stand_in, subject, Membership { cycle, activations: 1 });
        let (first, mut args) = self.invent(Request { steps: request.steps / 3, ..request });
        self.cycles[cycle].steps = self.routines[first.func].cost;
        self.finished.extend(self.cycles[cycle].members.iter().filter(|_| !self.draft.cold));
        args[0] = self.charge_call(first.func)?;
        let result = self.call_member(first, &args);
        if self.dice.chance(45) && self.draft.budget.affords(self.cycles[cycle].cost(1)) {
            self.enter_at(self.dice.pick(&self.cycles[cycle].members));
        }
        Some(result)
    }

    /// Enters a finished cycle at `member`, with new objects that only the cycle can let escape.
    fn enter_at(&mut self, member: FuncId) {
        let callee = self.any_instance(member);
        let fuel = self.charge_call(member);
        let mut args = self.arguments_for(callee, fuel);
        for arg in &mut args {
            if self.sort_of(*arg) == Sort::Object && self.dice.chance(70) {
                *arg = self.fresh(self.ty(*arg));
            }
        }
        self.call_member(callee, &args);
    }

    /// One more call within the cycle that the body belongs to.
    pub(super) fn recursion(&mut self) -> Option<()> {
        let Membership { cycle, activations } = self.draft.cycle?;
        let reentries = self.cycles[cycle].reentries + activations * self.draft.budget.trips;
        // A redefinition has no activations on record, and only the one call that it inherits.
        (activations > 0 && reentries <= MAX_REENTRIES).then_some(())?;
        self.go_round()
    }

    /// Calls a new member if the cycle lacks some, or else an older one.
    pub(crate) fn go_round(&mut self) -> Option<()> {
        let Membership { cycle, activations } = self.draft.cycle?;
        let activations = activations * self.draft.budget.trips;
        let fuel = self.draft.body.params()[0];
        if self.cycles[cycle].members.len() < self.cycles[cycle].wanted {
            let request =
                self.member_request(fuel, self.draft.subject, Membership { cycle, activations });
            let (callee, args) = self.invent_charged(request);
            self.call_member(callee, &args);
            return Some(());
        }
        let closes_ring = self.cycles[cycle].reentries == 0;
        self.cycles[cycle].reentries += activations;
        let members = &self.cycles[cycle].members;
        let func = if closes_ring { members[0] } else { self.dice.pick(members) };
        let call_back = |c: &mut Self| c.call_back(func, fuel);
        if self.dice.chance(40) {
            let spent = self.binary_with(self.dice.pick(&[Sle, Eq]), fuel, 0);
            self.unless(spent, Self::leave);
            call_back(self);
        } else {
            let left = self.binary_with(self.dice.pick(&[Sgt, Ne]), fuel, 0);
            self.when(left, call_back);
        }
        Some(())
    }

    fn member_request(
        &mut self,
        fuel: Value,
        subject: Option<Value>,
        membership: Membership,
    ) -> Request {
        let mut args = self.any_arguments();
        if let Some(subject) = subject {
            args.truncate(1);
            args.insert(0, subject);
        }
        if self.wants(Feature::PolymorphicRecursion, 80) {
            // Types can only grow round a cycle whose members are all generic.
            let generic = self.pick(|c, ty| c.sort(ty) == Sort::Abstract);
            args.push(generic.unwrap_or_else(|| self.any_value()));
        }
        let kind = match self.dice.below(10) {
            0 if self.has(Feature::Coroutines) => self.any_coro_kind(&args),
            1 if self.has(Feature::Generators) => {
                args.retain(|arg| self.is_storable(self.ty(*arg)));
                self.any_gen_kind(&args)
            }
            2..=4 if subject.is_some() => Kind::Func { throws: None, result: self.ty(args[0]) },
            _ => self.any_func_kind(&args),
        };
        args.insert(0, fuel);
        Request { cycle: Some(membership), subject: subject.map(|_| 1), ..self.request(args, kind) }
    }

    /// A type argument for a call of an older member. Only this can make types grow without end.
    fn recursive_type_arg(&mut self) -> Type {
        if self.draft.type_params == 0 {
            return self.any_type();
        }
        let param = self.type_param(self.dice.below(self.draft.type_params as usize));
        if self.takes(Feature::PolymorphicRecursion, 70) { self.wrap(param) } else { param }
    }

    /// Calls an older member with less fuel, often on an object further into the heap.
    fn call_back(&mut self, func: FuncId, fuel: Value) {
        let params = self.draft.body.params();
        let object = self.dice.find(params, |param| self.sort_of(param) == Sort::Object);
        let object = object.filter(|_| self.dice.chance(65));
        if let Some(object) = object
            && let Some(link) = self.link_of(self.ty(object))
        {
            return self.follow(object, link, |c, next| c.call_back_on(func, fuel, Some(next)));
        }
        let field = object.and_then(|object| Some((object, self.any_field(self.ty(object))?)));
        let inner = field.map(|(object, (position, ty))| self.part_of(object, position, ty));
        self.call_back_on(func, fuel, inner);
    }

    /// The other arguments are often the body's own, passed on, swapped or counted up.
    fn call_back_on(&mut self, func: FuncId, fuel: Value, mut inner: Option<Value>) {
        let type_params = 0..self.routines[func].type_params;
        let type_args: TypeVec = type_params.map(|_| self.recursive_type_arg()).collect();
        let callee = Callee { func, type_args: self.program.types.intern_list(&type_args) };
        let params = TypeVec::from_slice(self.program.types.list(self.signature(callee).params));
        let mut args = Values::from_slice(&[self.binary_with(Sub, fuel, 1)]);
        for &ty in &params[1..] {
            let own = self.dice.find(&self.draft.body.params()[1..], |param| self.ty(param) == ty);
            let inner = inner.take_if(|inner| self.ty(*inner) == ty);
            args.push(inner.unwrap_or_else(|| match (own, self.dice.below(5)) {
                (Some(own), 0 | 1) => own,
                (Some(own), 2) if is_int(ty) => self.binary_with(Add, own, 1),
                _ => self.value(ty),
            }));
        }
        self.call_member(callee, &args);
    }

    /// Runs a member: directly, through a closure, or by resuming it.
    fn call_member(&mut self, callee: Callee, args: &[Value]) -> Option<Value> {
        let signature = self.signature(callee);
        if let Kind::Func { throws, result } = signature.kind
            && self.takes(Feature::Closures, 20)
        {
            let storable = args.iter().take_while(|&&arg| self.is_storable(self.ty(arg))).count();
            let (captures, rest) = args.split_at(self.dice.below(storable + 1));
            let types = &self.program.types;
            let params = types.intern_list(&types.list(signature.params)[captures.len()..]);
            let ty = FnType { params, throws, result };
            let mut operands = Values::from_slice(rest);
            operands.insert(0, self.private_closure(callee, captures, ty));
            self.call_closure(&operands, ty);
            return None;
        }
        let result = self.invoke(callee, args)?;
        if let Kind::Gen { .. } = signature.kind {
            self.consume(result);
        }
        Some(result)
    }
}
