//! Making closures and calling them.

use proofload_ir::{Callee, Control, FnType, Kind, Op, Place, Type, TypeKind, Value};

use crate::Feature;
use crate::budget::CLOSURE_STEPS;
use crate::composer::{Composer, TypeVec, Values};
use crate::functions::Request;
use crate::types::Sort;

impl Composer<'_> {
    /// A closure of a new function, which is then called, passed to a function or left for later.
    pub(super) fn new_closure(&mut self) -> Option<()> {
        let mut args = self.any_arguments();
        args.truncate(2);
        let Kind::Func { throws, result } = self.any_func_kind(&args) else { return None };
        let params: TypeVec = args.iter().map(|&arg| self.ty(arg)).collect();
        let ty = FnType { params: self.program.types.intern_list(&params), throws, result };
        if self.dice.chance(20) {
            return self.costly_closure(ty);
        }
        let closure = self.closure_of_type(ty);
        match self.dice.below(5) {
            0 | 1 => _ = self.call_value(closure),
            2 | 3 if self.has(Feature::Calls) => self.call_with(closure),
            _ => {}
        }
        Some(())
    }

    /// A closure that may call others, and so is kept out of the scope and called at once.
    fn costly_closure(&mut self, ty: FnType) -> Option<()> {
        let mut request = self.closure_request(ty);
        request.args.extend(self.pick(|c, ty| matches!(c.sort(ty), Sort::Closure(_))));
        let (callee, captures) = self.invent_charged(request);
        let closure = self.private_closure(callee, &captures, ty);
        let operands = self.closure_operands(closure, ty);
        self.call_closure(&operands, ty);
        Some(())
    }

    /// A closure that costs no more than [`CLOSURE_STEPS`] to call.
    pub(crate) fn closure_of_type(&mut self, ty: FnType) -> Value {
        let (callee, captures) = self.old_target(ty).unwrap_or_else(|| {
            let request = self.closure_request(ty);
            self.invent(Request { steps: request.steps.min(CLOSURE_STEPS), ..request })
        });
        // This keeps a function from naming one that names it, even in a later world.
        self.draft.budget.charge(self.routines[callee.func].cost);
        let ty = self.program.types.intern(TypeKind::Fn(ty));
        self.op(Op::Closure(callee, Place::Heap), &captures, ty)
    }

    fn closure_request(&mut self, FnType { params, throws, result }: FnType) -> Request {
        let captures = self.any_captures();
        let open = TypeVec::from_slice(self.program.types.list(params));
        Request { open, ..self.request(captures, Kind::Func { throws, result }) }
    }

    /// A few values from the scope, of which none is an address.
    pub(super) fn any_captures(&mut self) -> Values {
        let count = if self.has_room() { self.dice.pick(&[1, 1, 2, 2, 3, 0]) } else { 0 };
        let capture = |_| {
            let memory =
                self.pick(|c, ty| c.sort(ty) == Sort::Object).filter(|_| self.dice.chance(40));
            memory.or_else(|| self.pick(|c, ty| c.is_storable(ty)))
        };
        (0..count).filter_map(capture).collect()
    }

    /// A finished function that makes a closure of type `ty`, with captures that are at hand.
    fn old_target(&mut self, ty: FnType) -> Option<(Callee, Values)> {
        let types = &self.program.types;
        let open = types.list(ty.params);
        let func = self.find_finished(|routine| {
            routine.signature.kind == Kind::Func { throws: ty.throws, result: ty.result }
                && routine.type_params == 0
                && routine.cycle.is_none()
                && routine.cost <= CLOSURE_STEPS
                && self.draft.budget.affords(routine.cost)
                && types.list(routine.signature.params).ends_with(open)
        });
        let func = func.filter(|_| self.dice.chance(60))?;
        let params = types.list(self.routines[func].signature.params);
        let at_hand = |&ty: &Type| self.pick_typed(ty).filter(|_| self.is_storable(ty));
        let captures =
            params[..params.len() - open.len()].iter().map(at_hand).collect::<Option<_>>()?;
        Some((func.into(), captures))
    }

    /// A closure that no other fragment can call, perhaps hidden from the optimizer.
    pub(super) fn private_closure(
        &mut self,
        callee: Callee,
        captures: &[Value],
        ty: FnType,
    ) -> Value {
        let ty = self.program.types.intern(TypeKind::Fn(ty));
        let closure = self.private(Op::Closure(callee, Place::Heap), captures, ty);
        match self.takes(Feature::Opaque, 30) {
            true => self.private(Op::Opaque, &[closure], ty),
            false => closure,
        }
    }

    pub(super) fn closure_call(&mut self) -> Option<()> {
        let closure = self.pick(|c, ty| matches!(c.sort(ty), Sort::Closure(_)))?;
        self.call_value(closure)
    }

    /// Calls a closure from the scope, if the budget allows.
    pub(crate) fn call_value(&mut self, closure: Value) -> Option<()> {
        let Sort::Closure(ty) = self.sort_of(closure) else { return None };
        self.charge_closure_call()?;
        let operands = self.closure_operands(closure, ty);
        self.call_closure(&operands, ty);
        Some(())
    }

    pub(crate) fn charge_closure_call(&mut self) -> Option<()> {
        let budget = &mut self.draft.budget;
        budget.affords(CLOSURE_STEPS).then(|| budget.charge(CLOSURE_STEPS))
    }

    pub(crate) fn closure_operands(&mut self, closure: Value, ty: FnType) -> Values {
        let params = TypeVec::from_slice(self.program.types.list(ty.params));
        [closure].into_iter().chain(self.values(&params)).collect()
    }

    pub(super) fn call_closure(&mut self, operands: &[Value], ty: FnType) {
        match ty.throws {
            Some(thrown) => self.attempt_call(Control::TryClosure, operands, ty.result, thrown),
            None => self.call_for_result(Op::CallClosure, operands, ty.result),
        };
        self.may_have_changed(operands);
    }
}
