//! Calls that do just one thing, and do it where a summary or an inliner could lose sight of it.

use std::sync::Arc;

use proofload_ir::{CastOp, Control, FuncId, Inlining, Kind, Op, Type, UnaryOp, Value};

use crate::Feature;
use crate::composer::Composer;
use crate::types::Sort;

/// The most that a call of one of these functions costs.
const STEPS: u64 = 40;

impl Composer<'_> {
    /// A fresh object goes round a ring of functions, at most twice, and comes back as the result.
    /// Only one member returns it or writes to it, so the others' summaries have to come from that.
    pub(super) fn ring_call(&mut self) -> Option<()> {
        self.draft.budget.affords(STEPS).then_some(())?;
        let class = self.type_of_sort(|sort| sort == Sort::Object)?;
        (!self.program.types.is_generic(class) && self.has(Feature::Objects)).then_some(())?;
        let (position, field) = self.any_field(class)?;
        let kind = Kind::Func { throws: None, result: class };
        let ring: Vec<_> = (0..self.dice.pick(&[1, 2, 2, 3, 3]))
            .map(|_| self.declare_function(&[Type::BOOL, class, field], kind, 0, 0))
            .collect();
        let actor = self.dice.below(ring.len());
        for (at, &member) in ring.iter().enumerate() {
            let next = ring[(at + 1) % ring.len()];
            self.write_by_hand(member, |c, args| {
                if at == actor {
                    c.turn_back_or_act(args, position);
                }
                let result = c.private(Op::Call(next.into()), args, class);
                c.terminate(Control::Return, &[result], []);
            });
            self.keep_out_of_line(member);
        }
        self.draft.budget.charge(STEPS);
        let args = [self.condition(), self.fresh(class), self.fresh(field)];
        let place = self.field_address(args[1], position, field);
        self.load(place);
        let result = self.op(Op::Call(self.dice.pick(&ring).into()), &args, class);
        self.load(place);
        self.interleave(args[1], result)
    }

    /// A summary only matters where the call stays.
    fn keep_out_of_line(&mut self, func: FuncId) {
        if self.takes(Feature::Attributes, 80)
            && let Some(function) = &mut self.routines[func].function
        {
            Arc::make_mut(function).attributes.inlining = Inlining::Never;
        }
    }

    /// A function that only loads a field, called before and after things that may change it: in a
    /// row, or on each trip of a loop.
    pub(super) fn getter_calls(&mut self) -> Option<()> {
        self.draft.budget.affords(STEPS).then_some(())?;
        let object = self.value_of_sort(|sort| sort == Sort::Object)?;
        let class = Some(self.ty(object)).filter(|&ty| !self.program.types.is_generic(ty))?;
        let (position, field) = self.any_field(class)?;
        let getter =
            self.declare_function(&[class], Kind::Func { throws: None, result: field }, 0, 0);
        self.write_by_hand(getter, |c, args| {
            let content = c.part_of(args[0], position, field);
            c.terminate(Control::Return, &[content], []);
        });
        self.keep_out_of_line(getter);
        let place = self.field_address(object, position, field);
        let get_and_change = |c: &mut Self| {
            c.draft.budget.charge(STEPS / 8);
            c.op(Op::Call(getter.into()), &[object], field);
            if c.dice.chance(70) { c.access_eagerly(place) } else { c.disturb(place) }
        };
        match self.wants(Feature::Loops, 35).then(|| self.any_count(3)).flatten() {
            Some(count) => self.count_through(count, |c, _| get_and_change(c)),
            None => (0..2).for_each(|_| get_and_change(self)),
        }
        Some(())
    }

    /// Returns the object if the flag is clear, perhaps after a write. Otherwise clears the flag.
    fn turn_back_or_act(&mut self, args: &mut [Value], position: u32) {
        let &mut [again, object, value] = args else {
            unreachable!("each member has three arguments")
        };
        let last = self.unary(UnaryOp::Not, again);
        self.unless(last, |c| {
            if c.dice.chance(50) {
                let target = if c.wants(Feature::Arrays, 70) { c.shelved(object) } else { object };
                let place = c.field_address(target, position, c.ty(value));
                c.effect(Op::Store, &[place, value]);
            }
            c.terminate(Control::Return, &[object], []);
        });
        args[0] = self.constant(false);
    }

    /// `value`, put into a fresh array and loaded again.
    fn shelved(&mut self, value: Value) -> Value {
        let (ty, types) = (self.ty(value), self.program.types.clone());
        let [zero, one] = [0_i64, 1].map(|number| self.constant(number));
        let shelf = self.private(Op::Array, &[one, value], types.array(ty));
        let place = self.private(Op::Index, &[shelf, zero], types.address(ty));
        self.private(Op::Load, &[place], ty)
    }

    /// A loop that calls a function which asks whether its slot is set, and then sets it.
    pub(super) fn forgetful_call(&mut self) -> Option<()> {
        let affordable = self.draft.budget.affords(4 * STEPS);
        (affordable && self.has(Feature::Calls) && self.has(Feature::Loops)).then_some(())?;
        let count = self.any_count(3)?;
        let func = self.declare_function(&[], Kind::Func { throws: None, result: Type::I64 }, 0, 0);
        self.write_by_hand(func, |c, _| {
            let slot = c.draft.body.slots.push(Type::BOOL);
            let was_set = c.private(Op::IsSet(slot), &[], Type::BOOL);
            c.effect(Op::Set(slot), &[was_set]);
            let result = c.cast(CastOp::Zext, was_set, Type::I64);
            c.terminate(Control::Return, &[result], []);
        });
        self.count_through(count, |c, _| {
            c.draft.budget.charge(STEPS / 4);
            c.op(Op::Call(func.into()), &[], Type::I64);
        });
        Some(())
    }
}
