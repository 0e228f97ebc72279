//! Sending a value on a round trip.
//!
//! It is packed into one or two containers, which travel through calls, joins and memory, and is
//! then unpacked and used. An optimizer that loses track of it on the way gets its value, its
//! identity or its lifetime wrong.

use proofload_ir::{Arg, Control, Edge, FnType, Kind, Op, Place, Type, TypeKind, TypeList, Value};

use crate::Feature;
use crate::budget::{CLOSURE_STEPS, MAX_TRIPS};
use crate::composer::{Composer, Values};
use crate::functions::Request;
use crate::types::Sort;

/// Something that can hold a value of any type.
#[derive(Clone, Copy)]
enum Container {
    Tuple { position: u32, other: Type },
    Option,
    Cell,
    Array { length: i64, index: i64 },
    Closure,
    Generator,
}

impl Composer<'_> {
    pub(super) fn detour(&mut self) -> Option<()> {
        let object =
            self.type_of_sort(|sort| sort == Sort::Object).filter(|_| self.dice.chance(60));
        let ty = object.unwrap_or_else(|| self.any_type());
        let known = self.dice.chance(55).then(|| self.value(ty));
        self.detour_of(ty, known)
    }

    /// Sends `known` on a round trip, or else a new value of type `ty`.
    pub(crate) fn detour_of(&mut self, ty: Type, known: Option<Value>) -> Option<()> {
        (self.is_storable(ty) && self.draft.budget.affords(3 * CLOSURE_STEPS)).then_some(())?;
        let containers =
            (0..self.dice.pick(&[1, 1, 1, 2, 2, 0])).filter_map(|_| self.any_container());
        let containers: Vec<_> = containers.collect();
        // A new value is forgotten once it is packed, so only its container keeps it alive.
        let mark = self.draft.scope.mark();
        let original = known.unwrap_or_else(|| self.fresh(ty));
        let mut parcel = self.pack(original, &containers);
        self.draft.scope.rewind(mark);
        let trips: &[_] = if self.draft.terse { &[0, 0, 1] } else { &[1, 1, 2, 0] };
        for _ in 0..self.dice.pick(trips) {
            parcel = self.transport(parcel, ty, &containers).unwrap_or(parcel);
        }
        match self.dice.below(6) {
            0 | 1 if self.has(Feature::Garbage) && !self.draft.terse => _ = self.garbage(),
            2 => self.region(1),
            _ => {}
        }
        let arrived = containers.iter().rev().fold(parcel, |parcel, &it| self.unpack(parcel, it));
        if self.sort_of(arrived).is_memory() && self.dice.chance(65) {
            self.place_in(arrived).inspect(|&place| self.access_eagerly(place));
            self.may_have_changed(known.as_slice());
        }
        Some(())
    }

    fn any_container(&self) -> Option<Container> {
        let length = self.dice.between(1, MAX_TRIPS as i64);
        let (position, other) = (self.dice.below(2) as u32, Type::scalar(self.any_scalar_type()));
        let index = self.dice.pick(&[0, length - 1, self.dice.between(0, length - 1)]);
        let choices = [
            (Feature::Records, Container::Tuple { position, other }),
            (Feature::Enums, Container::Option),
            (Feature::Objects, Container::Cell),
            (Feature::Arrays, Container::Array { length, index }),
            (Feature::Closures, Container::Closure),
            (Feature::Enums, Container::Option),
            (Feature::Objects, Container::Cell),
            (Feature::Generators, Container::Generator),
        ];
        Some(self.dice.find(&choices, |(feature, _)| self.has(feature))?.1)
    }

    fn pack(&mut self, value: Value, containers: &[Container]) -> Value {
        containers.iter().fold(value, |value, &container| self.put_in(value, container))
    }

    fn put_in(&mut self, value: Value, container: Container) -> Value {
        let ty = self.ty(value);
        match container {
            Container::Tuple { position, other } => {
                let mut fields = [value, self.value(other)];
                fields.swap(0, position as usize);
                self.assemble(self.program.types.tuple(&fields.map(|it| self.ty(it))), &fields)
            }
            Container::Option => {
                let option = self.option_of(ty);
                self.op(Op::Variant(1), &[value], option)
            }
            Container::Cell => {
                let (cell, first) = (self.cell_of(ty), self.stand_in(value));
                let cell = self.assemble(cell, &[first]);
                if first != value {
                    let place = self.field_address(cell, 0, ty);
                    self.effect(Op::Store, &[place, value]);
                }
                cell
            }
            Container::Array { length, index } => {
                let args = [self.constant(length), self.stand_in(value)];
                let array = self.op(Op::Array, &args, self.program.types.array(ty));
                let place = self.element_at(array, index);
                self.effect(Op::Store, &[place, value]);
                array
            }
            Container::Closure => {
                let request = self.relay(value, Kind::Func { throws: None, result: ty });
                let (callee, captures) = self
                    .invent_charged(Request { steps: request.steps.min(CLOSURE_STEPS), ..request });
                let closure = FnType { params: TypeList::EMPTY, throws: None, result: ty };
                let closure = self.program.types.intern(TypeKind::Fn(closure));
                self.op(Op::Closure(callee, Place::Heap), &captures, closure)
            }
            Container::Generator => {
                let request = self.relay(value, Kind::Gen { yields: ty, receives: Type::UNIT });
                let (callee, args) = self.invent_charged(request);
                self.op(Op::Start(callee, Place::Heap), &args, self.generator_type(ty, Type::UNIT))
            }
        }
    }

    /// What a container holds at first: `value`, or another that is then overwritten.
    fn stand_in(&mut self, value: Value) -> Value {
        let cheap = !self.holds_code(self.ty(value));
        if cheap && self.dice.chance(50) { self.fresh(self.ty(value)) } else { value }
    }

    /// A request for a function that gives `value` back.
    fn relay(&self, value: Value, kind: Kind) -> Request {
        Request {
            subject: Some(0),
            terse: self.dice.chance(75),
            ..self.request(Values::from_slice(&[value]), kind)
        }
    }

    /// `parcel` by another route, or else another parcel like it around a new `content`.
    fn transport(
        &mut self,
        parcel: Value,
        content: Type,
        containers: &[Container],
    ) -> Option<Value> {
        let ty = self.ty(parcel);
        match self.dice.below(11) {
            0..=2 => {
                let (condition, join) = (self.condition(), self.block_with(&[ty]));
                let other = self.arm(None, |c, _| {
                    let other = c.fresh(content);
                    let other = c.pack(other, containers);
                    c.terminate(Control::Jump, &[], [Edge::new(join, [other])]);
                });
                let mut edges = [Edge::new(join, [parcel]), other];
                self.dice.shuffle(&mut edges);
                self.terminate(Control::Branch, &[condition], edges);
                Some(self.continue_in(join)[0])
            }
            3 | 4 => Some(self.veil(parcel, 100)),
            5 if self.has(Feature::Slots) => {
                let slot = self.draft.body.slots.push(ty);
                self.effect(Op::Set(slot), &[parcel]);
                self.region(self.dice.below(2));
                Some(self.op(Op::Get(slot), &[], ty))
            }
            6 if self.has(Feature::Throws) => {
                let request = self.relay(parcel, Kind::Func { throws: Some(ty), result: ty });
                let ((callee, args), join) = (self.invent_charged(request), self.block_with(&[ty]));
                let edges = [(); 2].map(|()| Edge::new(join, [Arg::Produced]));
                self.terminate(Control::Try(callee), &args, edges);
                Some(self.continue_in(join)[0])
            }
            7 if self.has(Feature::Coroutines) => {
                let (callee, args) =
                    self.invent_charged(self.relay(parcel, Kind::Coro { yields: ty }));
                self.invoke(callee, &args)
            }
            8 if self.has(Feature::Cycles) => {
                self.cycle_around(Some(parcel))?.filter(|&it| self.ty(it) == ty)
            }
            _ if self.has(Feature::Calls) => {
                let request = self.relay(parcel, Kind::Func { throws: None, result: ty });
                let (callee, args) = self.invent_charged(request);
                Some(self.op(Op::Call(callee), &args, ty))
            }
            _ => None,
        }
    }

    fn unpack(&mut self, parcel: Value, container: Container) -> Value {
        let ty = self.ty(parcel);
        match (container, self.sort(ty)) {
            (Container::Tuple { position, .. }, _) => {
                self.part_of(parcel, position, self.fields(ty)[position as usize])
            }
            (Container::Array { index, .. }, _) => {
                let place = match self.dice.chance(60) {
                    true => self.element_at(parcel, index),
                    false => self.element_address(parcel),
                };
                self.load(place)
            }
            (_, Sort::Closure(closure)) => {
                self.draft.budget.charge(CLOSURE_STEPS);
                self.op(Op::CallClosure, &[parcel], closure.result)
            }
            (_, Sort::Generator { yields, .. }) => {
                let args = [parcel, self.unit()];
                self.produced_or_else(Control::Resume, &args, 0, yields)
            }
            (_, Sort::Enum) => {
                self.produced_or_else(Control::Match, &[parcel], 1, self.fields(ty)[0])
            }
            _ => self.part_of(parcel, 0, self.fields(ty)[0]),
        }
    }

    /// What a terminator with two edges produces on the one at `position`, or else any other value.
    fn produced_or_else(
        &mut self,
        control: Control,
        args: &[Value],
        position: usize,
        ty: Type,
    ) -> Value {
        let join = self.block_with(&[ty]);
        let fallback = self.arm(None, |c, _| {
            let other = c.value(ty);
            c.terminate(Control::Jump, &[], [Edge::new(join, [other])]);
        });
        let mut edges = [Edge::new(join, [Arg::Produced]), fallback];
        edges.swap(0, position);
        self.terminate(control, args, edges);
        self.continue_in(join)[0]
    }
}
