//! Several references that may lead to the same memory.

use proofload_ir::{BinaryOp, Control, Data, Global, Op, Type, Value};

use super::loops::Loop;
use crate::Feature;
use crate::composer::{Composer, Values};
use crate::palette::numbered;
use crate::types::Sort;

impl Composer<'_> {
    /// A reference that is one of two, so that a store through it may or may not show in either.
    pub(super) fn alias(&mut self) -> Option<()> {
        let [first, second] = self.two_objects()?;
        let condition = self.condition();
        let either = self.select(condition, first, second);
        if self.dice.chance(50) {
            self.interleave(first, either)
        } else {
            self.access_through(either)
        };
        self.may_have_changed(&[first, second]);
        Some(())
    }

    fn two_objects(&mut self) -> Option<[Value; 2]> {
        let first = self.value_of_sort(|sort| sort == Sort::Object)?;
        let ty = self.ty(first);
        Some([first, if self.dice.chance(50) { self.fresh(ty) } else { self.value(ty) }])
    }

    /// Accesses one reference, then the like part of another, then the first again.
    pub(crate) fn interleave(&mut self, first: Value, second: Value) -> Option<()> {
        let field = self.any_position(self.program.member_count(self.ty(first))) as u32;
        let places = [self.place_at(first, field)?, self.place_at(second, field)?];
        self.access(places[0]);
        self.access_eagerly(places[1]);
        if self.dice.chance(70) {
            _ = self.load(places[0])
        } else {
            self.access_eagerly(places[0])
        }
        Some(())
    }

    /// The address of that field if `reference` is an object that has it, or else of any part.
    fn place_at(&mut self, reference: Value, field: u32) -> Option<Value> {
        match self.program.member_type(self.ty(reference), field) {
            Some(ty) => Some(self.field_address(reference, field, ty)),
            None => self.place_in(reference),
        }
    }

    /// A function that is given one object twice, or an object and an address in it.
    pub(super) fn aliased_arguments(&mut self) -> Option<()> {
        self.has(Feature::Calls).then_some(())?;
        let generic = self.wants(Feature::Generics, 75).then(|| self.any_type());
        let first = match generic.map(|ty| self.cell_of(ty)) {
            Some(cell) => self.value(cell),
            None => {
                self.value_of_sort(Sort::is_memory).filter(|&it| self.is_passable(self.ty(it)))?
            }
        };
        let inside = self.wants(Feature::Addresses, 35).then(|| self.place_in(first)).flatten();
        let mut args = Values::from_slice(&[first, inside.unwrap_or(first)]);
        self.dice.shuffle(&mut args);
        args.push(self.any_value());
        let kind = self.any_func_kind(&args);
        self.call_new(args, kind);
        Some(())
    }

    /// A loop that carries a reference which changes from trip to trip, and accesses one field
    /// through it before its test, after its test, and after the loop.
    pub(super) fn moving_reference(&mut self) -> Option<()> {
        let trips = self.dice.count(2..=3) as u64;
        self.affords_loop(2 * trips).filter(|()| self.has(Feature::Loops))?;
        let objects = self.two_objects()?;
        let (field, _) = self.any_field(self.ty(objects[0]))?;
        let visit = |c: &mut Self, object| {
            for _ in 0..c.dice.pick(&[1, 1, 1, 0, 2]) {
                c.place_at(object, field).inspect(|&place| c.access_eagerly(place));
            }
        };
        let fuel = self.constant(trips as i64);
        let (active, lead) = self.enter_loop(&[fuel, objects[0], objects[1]], trips + 1);
        let (fuel, current, spare) = (lead[0], lead[1], lead[2]);
        visit(self, current);
        let more = self.binary_with(BinaryOp::Sgt, fuel, 0);
        self.go_round_while(more, active, |c| {
            visit(c, current);
            let next = if c.dice.chance(40) { c.fresh(c.ty(current)) } else { spare };
            Values::from_slice(&[c.binary_with(BinaryOp::Sub, fuel, 1), next, current])
        });
        visit(self, current);
        self.draft.scope.last_written[spare] = Some(field);
        self.may_have_changed(&[self.dice.pick(&objects), spare]);
        Some(())
    }

    /// A loop that accesses one element of an array before its test and again after it.
    pub(super) fn moving_element(&mut self) -> Option<()> {
        let last = self.dice.between(1, 3);
        self.affords_loop(last as u64 + 1).filter(|()| self.has(Feature::Loops))?;
        let args = [self.constant(last + 1), self.any_value()];
        let array = self.op(Op::Array, &args, self.program.types.array(self.ty(args[1])));
        let array = self.veil(array, 30);
        let start = self.constant(0_i64);
        let (active, lead) = self.enter_loop(&[start], last as u64 + 1);
        let element = self.index(array, lead[0]);
        let place = self.place_in(element).unwrap_or(element);
        self.access_eagerly(place);
        let more = self.binary_with(BinaryOp::Slt, lead[0], last);
        self.go_round_while(more, active, |c| {
            c.access_eagerly(place);
            Values::from_slice(&[c.binary_with(BinaryOp::Add, lead[0], 1)])
        });
        let earlier = self.element_at(array, self.dice.between(0, last));
        self.load(earlier);
        Some(())
    }

    /// Ends a loop with a test, and an arm in which `trip` works out the header's first arguments.
    pub(super) fn go_round_while(
        &mut self,
        more: Value,
        active: Loop,
        trip: impl FnOnce(&mut Self) -> Values,
    ) {
        let again = self.arm(None, |c, _| {
            let lead = trip(c);
            lead.iter().for_each(|&value| c.draft.scope.set_pending(value, false));
            c.region(c.dice.pick(&[0, 0, 1]));
            c.draft.labels[active.header].lead = Some(lead);
            c.go_to(active.header);
        });
        self.go_on_after(Control::Branch, &[more], |done| [again, done]);
        self.leave_loop(active);
    }

    pub(super) fn identity(&mut self) -> Option<()> {
        let has_identity =
            |sort| matches!(sort, Sort::Object | Sort::Array(_) | Sort::Generator { .. });
        let x = self.pick(|c, ty| has_identity(c.sort(ty)))?;
        let y = self.value(self.ty(x));
        self.op(Op::Same, &[x, y], Type::BOOL);
        Some(())
    }

    /// Stores a reference in the heap, perhaps in the very object that it refers to.
    pub(super) fn link(&mut self) -> Option<()> {
        let reference = self.value_of_sort(|sort| {
            matches!(
                sort,
                Sort::Object | Sort::Array(_) | Sort::Closure(_) | Sort::Generator { .. }
            )
        })?;
        self.leak(reference)
    }

    /// Stores `value` where it may outlive the function, if need be in a global of its own.
    pub(crate) fn leak(&mut self, value: Value) -> Option<()> {
        let ty = self.ty(value);
        if let Some(place) = self.place_of_type(ty) {
            self.store(place, value);
            return Some(());
        }
        let option =
            (self.has(Feature::Enums) && self.is_storable(ty)).then(|| self.option_of(ty))?;
        let place = self.place_of_type(option).or_else(|| self.global_for(option))?;
        let some = self.op(Op::Variant(1), &[value], option);
        self.effect(Op::Store, &[place, some]);
        Some(())
    }

    /// The address of a new global that holds an `option`, if a global may.
    fn global_for(&mut self, option: Type) -> Option<Value> {
        let legal = !self.program.types.is_generic(option) && !self.holds_code(option);
        (legal && self.takes(Feature::Globals, 100)).then_some(())?;
        let none = self.program.decl_of(option)?.0.members[0].name.clone();
        let name = numbered('v', self.program.globals.len());
        let global =
            self.program.globals.push(Global { name, ty: option, init: Data::Variant(none, None) });
        Some(self.op(Op::Global(global), &[], self.program.types.address(option)))
    }
}
